package difftest

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"gpu2cpu/validate/internal/random"
)

// Finding is a failure with the smallest kernel that was found to show it.
type Finding struct {
	Seed uint64
	Trial
	*Failure
}

func (f *Finding) String() string {
	return fmt.Sprintf("seed %d (%s; grid %v, block %v, scalars %v): wrong after %s: %s\n%s",
		f.Seed, f.Config, f.Grid, f.Block, f.Scalars, f.Stage, f.Cause, f.Source)
}

// Save writes the kernel as NAME.cu and its launch and results as NAME.json, with the IR around the failing stage
// beside them. It returns the path of the first.
func (f *Finding) Save(dir string) (string, error) {
	launch, err := json.Marshal(f.Trial)
	if err != nil {
		return "", err
	}
	cause, _, _ := strings.Cut(f.Cause, "\n")
	stem := filepath.Join(dir, f.Name)
	err = os.MkdirAll(dir, 0o777)
	for extension, text := range map[string]string{
		".cu":         fmt.Sprintf("// Wrong after %s: %s\n%s", f.Stage, cause, deviceSource([]Trial{f.Trial})),
		".json":       string(launch) + "\n",
		".before.pir": f.Before,
		".after.pir":  f.After,
	} {
		if text != "" {
			err = errors.Join(err, os.WriteFile(stem+extension, []byte(text), 0o666))
		}
	}
	return stem + ".cu", err
}

// Load reads the trial that Save wrote, given the path of its source.
func Load(path string) (Trial, error) {
	trial := Trial{Case: &random.Case{}}
	source, err := os.ReadFile(path)
	if err != nil {
		return trial, err
	}
	launch, err := os.ReadFile(strings.TrimSuffix(path, ".cu") + ".json")
	if err != nil {
		return trial, err
	}
	start := strings.Index(string(source), "\nextern \"C\"")
	if start < 0 {
		return trial, fmt.Errorf("%s holds no kernel", path)
	}
	trial.Source = string(source[start+1:])
	return trial, json.Unmarshal(launch, &trial)
}
