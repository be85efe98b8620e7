package coverage

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"gpu2cpu/internal/diag"
	"gpu2cpu/internal/files/infile"
	"gpu2cpu/parallel"
)

// MaxBytes is the size of the largest tracefile that is read.
const MaxBytes = 1 << 30

// Read parses a tracefile, and adds up the records that it has for one source.
func Read(path string) (*Tracefile, error) {
	text, err := infile.ReadText(path, MaxBytes)
	if err != nil {
		return nil, diag.Errorf(parallel.Pos{File: path}, "%v", err)
	}
	return parse(path, string(text))
}

func parse(path, text string) (*Tracefile, error) {
	p, pos := parser{Tracefile: New()}, parallel.Pos{File: path}
	for line := range strings.Lines(text) {
		pos.Line++
		if err := p.parse(strings.TrimSuffix(line, "\n")); err != nil {
			return nil, diag.Errorf(pos, "%v", err)
		}
	}
	if p.record != nil {
		return nil, diag.Errorf(pos, "the tracefile ends within a record")
	}
	return p.Tracefile, nil
}

type parser struct {
	*Tracefile
	record    *File               // nil between records
	functions map[string]Function // of that record, by symbol
}

var errMalformed = errors.New("this is not a line of a tracefile that gpu2cpu can read")

func (p *parser) parse(line string) error {
	if rest, ok := strings.CutPrefix(line, sourceMark); ok {
		version, path, _ := strings.Cut(rest, " ")
		return p.Versions.Merge(Versions{path: version})
	}
	switch key, value, _ := strings.Cut(line, ":"); {
	case strings.TrimSpace(line) == "" || line[0] == '#' || key == "TN":
	case key == "SF" && p.record == nil:
		p.record, p.functions = p.file(value), map[string]Function{}
	case p.record == nil:
		return errMalformed
	default:
		return p.parseInRecord(key, value)
	}
	return nil
}

func (p *parser) parseInRecord(key, value string) (err error) {
	fields := strings.Split(value, ",")
	number := func(i int) int64 {
		if i >= len(fields) {
			err = errMalformed
			return 0
		}
		n, cause := strconv.ParseUint(strings.TrimSpace(fields[i]), 10, 63)
		if cause != nil {
			err = errMalformed
		}
		return int64(n)
	}
	symbol := strings.Join(fields[1:], ",")
	switch key {
	case "FN":
		p.functions[symbol] = Function{int(number(0)), symbol}
		p.record.Functions[p.functions[symbol]] += 0
	case "FNDA":
		function, known := p.functions[symbol]
		if !known {
			return fmt.Errorf("no FN line names %s", symbol)
		}
		p.record.Functions[function] += number(0)
	case "BRDA":
		if last := &fields[len(fields)-1]; *last == "-" { // the condition was never reached
			*last = "0"
		}
		p.record.Branches[Branch{int(number(0)), int(number(1)), int(number(2))}] += number(3)
	case "DA":
		p.record.Lines[int(number(0))] += number(1)
	case "FNF", "FNH", "BRF", "BRH", "LF", "LH": // these follow from the rest
	case "end_of_record":
		p.record = nil
	default:
		return errMalformed
	}
	return err
}
