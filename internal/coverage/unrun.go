package coverage

import (
	"strings"

	"gpu2cpu/internal/lazy"
)

var countSlot = lazy.Regexp(slotMark + `\d*`)

// BeforeRunning returns the tracefile of a recipe's module with all counts at 0.
func BeforeRunning(recipe []byte) (*Tracefile, error) {
	_, unit, _ := strings.Cut(string(recipe), unitMark)
	return parse("the recipe", unitMark+countSlot().ReplaceAllString(unit, "0"))
}

// AddTemplate adds, as not run, the lines of a template that has no instance and whose name is on the given line.
// It adds none if a macro defines the template.
func (t *Tracefile) AddTemplate(path string, line int) error {
	source, err := t.Versions.scan(path)
	if err != nil {
		return err
	}
	body, found := source.bodyFrom(place{line, 1})
	if !found || !strings.Contains(source.headOf(body.start), "template") {
		return nil
	}
	for number := body.start.line; number <= body.end.line; number++ {
		if source[number].isSurelyPartOf(source[body.start.line]) {
			t.file(path).Lines[number] += 0
		}
	}
	return nil
}
