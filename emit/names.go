package emit

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"regexp"
	"strings"

	"gpu2cpu/internal/signature"
	"gpu2cpu/parallel"
)

// DefaultEntries returns an entry for every kernel, named as docs/c-api.md describes.
func DefaultEntries(m *parallel.Module) []Entry {
	entries := []Entry{}
	for _, versions := range m.Kernels() {
		symbol := versions[0].Kernel.Symbol
		entries = append(entries, Entry{Kernel: symbol, Name: identifierFor(signature.Name(symbol))})
	}
	disambiguate(entries, func(symbol string) string {
		types, _ := signature.Overload(symbol)
		return identifierFor(cmp.Or(strings.Join(types, " "), "void"))
	})
	disambiguate(entries, func(symbol string) string { return fmt.Sprintf("%.4x", sha256.Sum256([]byte(symbol))) })
	return entries
}

// disambiguate adds a suffix to each name that several entries have. An extern "C" kernel keeps its own.
func disambiguate(entries []Entry, suffix func(symbol string) string) {
	count := map[string]int{}
	for _, entry := range entries {
		count[entry.Name]++
	}
	for i, entry := range entries {
		if count[entry.Name] > 1 && entry.Name != entry.Kernel {
			entries[i].Name += "_" + suffix(entry.Kernel)
		}
	}
}

var (
	punctuationWords = strings.NewReplacer("(anonymous namespace)", " ", "*", " ptr ", "&", " ref ", "-", " neg")
	word             = regexp.MustCompile(`[\w$\x{80}-\x{10FFFF}]+`)
	suffixedNumber   = regexp.MustCompile(`^((?:neg)?\d+)u?l{0,2}$`)
	notInIdentifier  = regexp.MustCompile(`\W`)
	cIdentifier      = regexp.MustCompile(`^[A-Za-z_]\w*$`)
)

func isCIdentifier(name string) bool { return cIdentifier.MatchString(name) }

// identifierFor joins the words of a C++ name with underscores.
func identifierFor(name string) string {
	words := word.FindAllString(punctuationWords.Replace(name), -1)
	for i, w := range words {
		words[i] = notInIdentifier.ReplaceAllStringFunc(suffixedNumber.ReplaceAllString(w, "$1"), func(letter string) string {
			return fmt.Sprintf("u%04x", []rune(letter)[0])
		})
	}
	joined := strings.Join(words, "_")
	if !isCIdentifier(joined) {
		return "_" + joined
	}
	return joined
}
