package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"gpu2cpu/internal/target"
)

// installScript puts gpu2cpu under $1 by each route, for the architecture $2, and starts those of all in $3.
// The repository that it clones holds the working tree.
const installScript = `
	scripts/dist.sh v1.2.3 "$1" $(echo $3 | sed "s/:[^ ]*//g") >/dev/null
	git init -q --bare "$1/origin"
	git --git-dir="$1/origin" --work-tree=. add -A
	git --git-dir="$1/origin" --work-tree=. -c user.name=test -c user.email=test -c commit.gpgsign=false commit -qm test
	cp -R cmd/gpu2cpu/testdata/common "$1/src"
	cd "$1"
	sha256sum --check --quiet SHA256SUMS
	mkdir archive home
	tar xf gpu2cpu-1.2.3-linux-$2.tar.gz --strip-components=1 -C archive
	dpkg-deb -x gpu2cpu_1.2.3_$2.deb package
	ls package/usr/share/doc/gpu2cpu/copyright package/usr/share/bash-completion/completions/gpu2cpu >/dev/null
	for machine in $3; do
		ls gpu2cpu-1.2.3-py3-none-manylinux_2_17_${machine#*:}.whl >/dev/null
		dpkg-deb -x gpu2cpu_1.2.3_${machine%:*}.deb either
		[ ${machine%:*} = $2 ] || qemu-${machine#*:} either/usr/bin/gpu2cpu --version >/dev/null
	done
	git clone -q "file://$1/origin" clone
	GOBIN="$1/go/bin" go install -C clone ./cmd/gpu2cpu
	rm -rf either origin clone
	chmod -R a+rwX .
	chmod -R a-w src
	dpkg-deb -f gpu2cpu_1.2.3_$2.deb Depends`

// useScript builds in a read-only folder with each copy, and runs the programs once the copies and the cache are gone.
const useScript = `
	archive/bin/gpu2cpu --version
	package/usr/bin/gpu2cpu --version
	for prefix in archive package/usr go; do
		(cd src && ../$prefix/bin/gpu2cpu cc sum.cu -o ../sum-${prefix%/*})
	done
	HOME=$PWD/src go/bin/gpu2cpu opt src/sum.cu -o sum.pir 2>warnings
	grep -o 'building without a cache' warnings
	rm -r archive package go home/.cache
	for program in sum-*; do ./$program; done`

func TestInstalledCopiesWorkForAUserWhoIsNotRoot(t *testing.T) {
	t.Parallel()
	dir, err := os.MkdirTemp("", "gpu2cpu-install-") // t.TempDir is closed to other users
	must(t, err)
	defer func() {
		_ = os.Chmod(filepath.Join(dir, "src"), 0o777)
		_ = os.RemoveAll(dir)
	}()
	run := func(cmd *exec.Cmd) string {
		t.Helper()
		output, err := cmd.CombinedOutput()
		if err != nil {
			t.Fatalf("%v: %v\n%s", cmd, err, output)
		}
		return string(output)
	}

	machines := "amd64:x86_64 arm64:aarch64"
	if testing.Short() {
		machines = runtime.GOARCH + ":" + string(target.Host().Arch)
	}
	install := exec.Command("sh", "-ec", installScript, "sh", dir, runtime.GOARCH, machines)
	install.Dir = "../.."
	if depends := run(install); !strings.Contains(depends, "clang-19") || !strings.Contains(depends, "g++") {
		t.Errorf("the package depends on %s", depends)
	}

	use := exec.Command("sh", "-ec", useScript)
	use.Dir, use.Env = dir, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + filepath.Join(dir, "home")}
	if os.Geteuid() == 0 {
		const nobody = 65534
		use.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	}
	want := strings.Repeat("gpu2cpu 1.2.3\n", 2) + "building without a cache\n" + strings.Repeat("sum 2016\n", 3)
	if got := run(use); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
