package launch

import (
	"fmt"
	"io/fs"
	"math"
	"os"
	"path"
	"regexp"
	"strconv"

	"golang.org/x/sys/unix"
)

// checkRoom refuses an allocation after which Linux would kill a process, or Go's runtime find no addresses.
func checkRoom(size int) error {
	const negligible, spareMemory, spareAddresses = 16 << 20, 64 << 20, 256 << 20
	if size < negligible {
		return nil
	}
	if free := freeMemory(os.DirFS("/")); size+spareMemory > free {
		return fmt.Errorf("%d MiB are free", max(free, 0)>>20)
	}
	probe, err := unix.Mmap(-1, 0, size+spareAddresses, unix.PROT_NONE, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS)
	if err != nil {
		return fmt.Errorf("%w; see ulimit -v", err)
	}
	return unix.Munmap(probe)
}

// freeMemory returns the bytes that the machine, and each control group that holds this process, has left.
func freeMemory(root fs.FS) int {
	find := func(file, pattern string) string {
		text, _ := fs.ReadFile(root, file) // a limit that is not there does not bind
		if match := regexp.MustCompile("(?m)^" + pattern).FindSubmatch(text); match != nil {
			return string(match[1])
		}
		return ""
	}
	number := func(file, key string) int {
		n, _ := strconv.Atoi(find(file, key+`\s*(\d+)`))
		return n
	}
	free := math.MaxInt
	if available := number("proc/meminfo", "MemAvailable:"); available > 0 {
		free = (available + number("proc/meminfo", "SwapFree:")) << 10
	}
	for _, version := range []struct{ controller, mount, limit, private, shared string }{
		{"", "sys/fs/cgroup", "memory.max", "anon", "shmem"},
		{"memory", "sys/fs/cgroup/memory", "memory.limit_in_bytes", "total_rss", "total_shmem"},
	} {
		group := path.Join(version.mount, path.Clean("/"+find("proc/self/cgroup", `\d+:`+version.controller+`:(.*)`)))
		for ; len(group) >= len(version.mount); group = path.Dir(group) {
			if limit, stat := number(path.Join(group, version.limit), ""), path.Join(group, "memory.stat"); limit > 0 {
				free = min(free, limit-number(stat, version.private)-number(stat, version.shared))
			}
		}
	}
	return free
}
