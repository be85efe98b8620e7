// Package lazy puts off set-up that a run served from the cache never needs.
package lazy

import (
	"regexp"
	"sync"
)

// Pattern returns a regular expression.
type Pattern func() *regexp.Regexp

// Regexp compiles a pattern when it is first used.
func Regexp(pattern string) Pattern {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}
