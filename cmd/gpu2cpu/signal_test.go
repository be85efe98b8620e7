package main

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"
)

// A stand-in for clang holds a pipe open and never ends, so the end of the pipe shows that it has been stopped.
// With no pipe, it is the real one.
func TestSignalsLeaveNothingBehind(t *testing.T) {
	for signal, waiting := range map[syscall.Signal]string{
		syscall.SIGINT:  "sleep 600 & wait", // with a child of its own, as when clang links
		syscall.SIGTERM: "sleep 600 & wait",
		syscall.SIGKILL: "exec sleep 600",
	} {
		t.Run(signal.String(), func(t *testing.T) {
			dir, scratch := t.TempDir(), t.TempDir()
			must(t, os.WriteFile(filepath.Join(dir, "k.cu"), nil, 0o666))
			standIn := "#!/bin/sh\n[ -e pipe ] || exec clang-19 \"$@\"\nexec >pipe\necho\n" + waiting + "\n"
			must(t, os.WriteFile(filepath.Join(dir, "clang-19"), []byte(standIn), 0o777))
			must(t, syscall.Mkfifo(filepath.Join(dir, "pipe"), 0o666))

			cmd := exec.Command("gpu2cpu", "opt", "k.cu", "-o", "k.pir")
			cmd.Dir = dir
			cmd.Env = append(os.Environ(), "GPU2CPU_CLANG="+dir+"/clang-19", "GPU2CPU_CACHE="+dir, "TMPDIR="+scratch)
			interrupt(t, cmd, signal)
			litter := []string{dir + "/k.pir", dir + "/entries/pch-*[0-9a-f]"}
			if signal != syscall.SIGKILL {
				litter = append(litter, scratch+"/*", dir+"/entries/work-*", dir+"/entries/*.lock")
			}
			for _, pattern := range litter {
				if left, _ := filepath.Glob(pattern); len(left) > 0 {
					t.Errorf("it left %v", left)
				}
			}

			again := exec.CommandContext(t.Context(), "gpu2cpu", "opt", "k.cu", "-o", "k.pir")
			again.Dir, again.Env = dir, cmd.Env
			must(t, os.Remove(filepath.Join(dir, "pipe")))
			if output, err := again.CombinedOutput(); err != nil || len(output) > 0 {
				t.Errorf("the next build with that cache gave %v\n%s", err, output)
			}
		})
	}
}

func TestSignalsStopTheCaseThatIsRunning(t *testing.T) {
	t.Parallel()
	const program = `#include <unistd.h>
		int main() { FILE* pipe = fopen("pipe", "w"); fputc(0, pipe); fflush(pipe); sleep(600); }`
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, "k.cu"), []byte(program), 0o666))
	must(t, syscall.Mkfifo(filepath.Join(dir, "pipe"), 0o666))
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGKILL} {
		cmd := exec.Command("gpu2cpu", "validate", "k.cu", "--timeout=10m", "--junit=report.xml")
		cmd.Dir = dir
		interrupt(t, cmd, signal)
		if _, err := os.Stat(filepath.Join(dir, "report.xml")); err == nil {
			t.Errorf("after %v there is a report", signal)
		}
	}
}

// interrupt starts cmd, signals it once a child has written to the pipe in its folder, and waits for both to end.
func interrupt(t *testing.T, cmd *exec.Cmd, signal syscall.Signal) {
	t.Helper()
	// Until the child has the pipe open, an end of our own keeps it from reading as closed.
	own, err := os.OpenFile(filepath.Join(cmd.Dir, "pipe"), os.O_RDWR, 0)
	must(t, err)
	pipe, err := os.Open(own.Name())
	must(t, err)
	defer pipe.Close()
	must(t, cmd.Start())
	must(t, pipe.SetDeadline(time.Now().Add(5*time.Minute)))
	_, err = pipe.Read(make([]byte, 1))
	must(t, errors.Join(err, own.Close(), cmd.Process.Signal(signal)))

	_ = cmd.Wait()
	if status, _ := cmd.ProcessState.Sys().(syscall.WaitStatus); status.Signal() != signal {
		t.Errorf("it ended with %v", cmd.ProcessState)
	}
	must(t, pipe.SetDeadline(time.Now().Add(time.Minute)))
	if _, err := io.ReadAll(pipe); err != nil {
		t.Errorf("a child lives on: %v", err)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
