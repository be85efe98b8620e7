package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"gpu2cpu/internal/cache"
	"gpu2cpu/internal/target"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"gpu2cpu": main, "nvcc": main})
}

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata/script",
		RequireExplicitExec: true,
		Setup:               setUpScript,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"status": statusCommand,
			"write":  writeCommand,
		},
	})
}

// setUpScript gives a script the cache that all tests share, and the files of testdata/common.
func setUpScript(env *testscript.Env) error {
	shared, err := cache.Location()
	if err != nil {
		return err
	}
	root, err := filepath.Abs("../..")
	if err != nil {
		return err
	}
	other := target.ARM64
	if target.Host().Arch == other {
		other = target.X86
	}
	env.Setenv("GPU2CPU_CACHE", shared)
	env.Setenv("GPU2CPU_VERIFY", "1")
	env.Setenv("ROOT", root)
	env.Setenv("OTHER_TARGET", target.Machine{Arch: other}.Triple())
	env.Setenv("OTHER_ARCH", string(other))
	return os.CopyFS(env.WorkDir, os.DirFS("testdata/common"))
}

// statusCommand is `status N PROGRAM ARGS...`, which runs a program that has to end with status N.
func statusCommand(ts *testscript.TestScript, _ bool, args []string) {
	got := 0
	switch err := ts.Exec(args[1], args[2:]...).(type) { //nolint:errorlint // Exec does not wrap it.
	case nil:
	case *exec.ExitError:
		got = err.ExitCode()
	default:
		ts.Check(err)
	}
	if strconv.Itoa(got) != args[0] {
		ts.Fatalf("exit status %d, want %s", got, args[0])
	}
}

// writeCommand is `write FILE TEXT`, where TEXT may have Go's escapes.
func writeCommand(ts *testscript.TestScript, _ bool, args []string) {
	text, err := strconv.Unquote(`"` + strings.ReplaceAll(args[1], `"`, `\"`) + `"`)
	ts.Check(err)
	ts.Check(os.MkdirAll(filepath.Dir(ts.MkAbs(args[0])), 0o777))
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(text), 0o666))
}
