package array

import (
	"errors"
	"regexp"
	"strconv"
	"strings"
)

var literalToken = regexp.MustCompile(`'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|\w+|[^\s,:]`)

// parseLiteral reads the Python in an .npy header. A tuple, a list and a dictionary are all a []any, the last with
// keys and values in turn. The rest is a string, an int or a bool.
func parseLiteral(text string) (any, error) {
	const maxDepth = 64
	malformed := errors.New("its header is malformed")
	open := [][]any{nil}
	for _, token := range literalToken.FindAllString(text, -1) {
		var value any
		switch last := len(open) - 1; {
		case strings.Contains("([{", token) && last < maxDepth:
			open = append(open, nil)
			continue
		case strings.Contains(")]}", token) && last > 0:
			value, open = open[last], open[:last]
		case token == "True" || token == "False":
			value = token == "True"
		case len(token) > 1 && (token[0] == '\'' || token[0] == '"'):
			value = token[1 : len(token)-1]
		default:
			n, err := strconv.Atoi(strings.TrimSuffix(token, "L")) // as Python 2 wrote long integers
			if err != nil {
				return nil, malformed
			}
			value = n
		}
		open[len(open)-1] = append(open[len(open)-1], value)
	}
	if len(open) != 1 || len(open[0]) != 1 {
		return nil, malformed
	}
	return open[0][0], nil
}
