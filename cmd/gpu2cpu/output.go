package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/pflag"

	"gpu2cpu/driver"
	"gpu2cpu/internal/files/outfile"
)

func writeJSON(path string, value any) error {
	if path == "" {
		return nil
	}
	text, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return err
	}
	return writeOutput(path, append(text, '\n'))
}

// planOutput tells plan of what writeOutput will be given, if anything.
func planOutput(plan *outfile.Plan, path, use string, kind outfile.Kind) error {
	if path == "" || path == "-" {
		return nil
	}
	return plan.Writes(path, use, kind)
}

// claimReport is planOutput for a report. It removes an earlier one, which a run that fails early or is killed would
// otherwise seem to have written.
func claimReport(plan *outfile.Plan, path, use string, kind outfile.Kind) error {
	if err := planOutput(plan, path, use, kind); err != nil {
		return err
	}
	// An empty file is no report, and may yet turn out to be an input.
	if info, err := os.Stat(path); err == nil && path != "-" && info.Size() > 0 {
		return outfile.Remove(path)
	}
	return nil
}

// planOneOutput returns the plan of a command that makes one file of another.
func planOneOutput(input, output, use string, kind outfile.Kind) (*outfile.Plan, error) {
	plan := &outfile.Plan{}
	return plan, cmp.Or(plan.Reads(input, "the input"), planOutput(plan, output, use, kind))
}

// writeOutput writes a file, or standard output if path is "-".
func writeOutput(path string, content []byte) error {
	if path != "-" {
		return outfile.Write(path, content)
	}
	_, err := os.Stdout.Write(content)
	return err
}

func writeReport(path string, format func() ([]byte, error)) error {
	if path == "" {
		return nil
	}
	text, err := format()
	if err != nil {
		return err
	}
	return writeOutput(path, text)
}

// defineOutput defines a flag that names a report or a listing. It refuses to replace a file that people write, as
// `--json *.cu` would.
func defineOutput(flags *pflag.FlagSet, path *string, name, shorthand, usage string) {
	flags.FuncP(name, shorthand, usage+", or to standard output if that is -", func(value string) error {
		switch _, err := os.Stat(value); {
		case value == "":
			return errors.New("it needs the name of a file")
		case err == nil && (driver.IsSourceOrHeader(value) || strings.EqualFold(filepath.Ext(value), ".toml")):
			return errors.New("it would overwrite a source or case file")
		}
		*path = value
		return nil
	})
}
