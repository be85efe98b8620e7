package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
)

// The package and the archive hold the same program, which works outside the checkout for a user who is not root.
func TestInstalledCopy(t *testing.T) {
	t.Parallel()
	dir, err := os.MkdirTemp("", "gpu2cpu-install-") // t.TempDir is closed to other users
	must(t, err)
	defer os.RemoveAll(dir)
	must(t, os.Chmod(dir, 0o777))
	run := func(cmd *exec.Cmd) string {
		t.Helper()
		output, err := cmd.CombinedOutput()
		if err != nil {
			t.Fatalf("%v: %v\n%s", cmd, err, output)
		}
		return string(output)
	}

	install := exec.Command("sh", "-ec", `
		scripts/dist.sh v1.2.3 "$0" "$1" >/dev/null
		cp cmd/gpu2cpu/testdata/common/sum.cu "$0"
		cd "$0"
		tar xf gpu2cpu-1.2.3-linux-*.tar.gz --strip-components=1
		dpkg-deb -x gpu2cpu_1.2.3_*.deb .
		cmp bin/gpu2cpu usr/bin/gpu2cpu
		chmod -R a+rwX .
		dpkg-deb -f gpu2cpu_1.2.3_*.deb Depends`, dir, runtime.GOARCH)
	install.Dir = "../.."
	if depends := run(install); !strings.Contains(depends, "clang-19") {
		t.Errorf("the package depends on %s", depends)
	}

	use := exec.Command("sh", "-ec", "bin/gpu2cpu --version; bin/gpu2cpu cc sum.cu -o sum; rm -r home/.cache; ./sum")
	use.Dir, use.Env = dir, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + filepath.Join(dir, "home")}
	if os.Geteuid() == 0 {
		const nobody = 65534
		use.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	}
	if got, want := run(use), "gpu2cpu 1.2.3\nsum 2016\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
