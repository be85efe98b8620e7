package main

import (
	"encoding/json"
	"os"

	"gpu2cpu/internal/outfile"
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
