package main

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"
)

// A stand-in for clang holds a pipe open and never ends, so the end of the pipe shows that it has been stopped.
func TestSignalsLeaveNothingBehind(t *testing.T) {
	for signal, waiting := range map[syscall.Signal]string{
		syscall.SIGINT:  "sleep 600 & wait", // with a child of its own, as when clang links
		syscall.SIGTERM: "sleep 600 & wait",
		syscall.SIGKILL: "exec sleep 600",
	} {
		t.Run(signal.String(), func(t *testing.T) {
			dir, scratch := t.TempDir(), t.TempDir()
			must(t, os.WriteFile(filepath.Join(dir, "k.cu"), nil, 0o666))
			must(t, os.WriteFile(filepath.Join(dir, "clang-19"), []byte("#!/bin/sh\nexec >pipe\necho\n"+waiting+"\n"), 0o777))
			must(t, syscall.Mkfifo(filepath.Join(dir, "pipe"), 0o666))

			cmd := exec.Command("gpu2cpu", "opt", "k.cu", "-o", "k.pir")
			cmd.Dir = dir
			cmd.Env = append(os.Environ(), "GPU2CPU_CLANG="+dir+"/clang-19", "GPU2CPU_CACHE="+dir, "TMPDIR="+scratch)
			must(t, cmd.Start())
			pipe, err := os.Open(filepath.Join(dir, "pipe"))
			must(t, err)
			defer pipe.Close()
			must(t, pipe.SetDeadline(time.Now().Add(time.Minute)))
			_, err = pipe.Read(make([]byte, 1))
			must(t, err)

			must(t, cmd.Process.Signal(signal))
			_ = cmd.Wait()
			if status, _ := cmd.ProcessState.Sys().(syscall.WaitStatus); status.Signal() != signal {
				t.Errorf("it ended with %v", cmd.ProcessState)
			}
			if _, err := io.ReadAll(pipe); err != nil {
				t.Errorf("a child lives on: %v", err)
			}
			litter := []string{dir + "/k.pir", dir + "/entries/pch-*[0-9a-f]"}
			if signal != syscall.SIGKILL {
				litter = append(litter, scratch+"/*", dir+"/entries/work-*", dir+"/entries/*.lock")
			}
			for _, pattern := range litter {
				if left, _ := filepath.Glob(pattern); len(left) > 0 {
					t.Errorf("it left %v", left)
				}
			}
		})
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
