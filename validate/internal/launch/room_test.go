package launch

import (
	"testing"
	"testing/fstest"
)

func TestTheTightestLimitBinds(t *testing.T) {
	for want, files := range map[int]map[string]string{
		5 << 10: {"sys/fs/cgroup/memory.max": "max\n"},
		700: {
			"proc/self/cgroup": "0::/ci/job\n", "sys/fs/cgroup/ci/job/memory.max": "2000\n",
			"sys/fs/cgroup/ci/memory.max": "1000\n", "sys/fs/cgroup/ci/memory.stat": "anon 100\nfile 600\nshmem 200\nanon_thp 9\n",
		},
		900: {
			"proc/self/cgroup":                           "5:cpu:/x\n4:memory:/docker/id\n",
			"sys/fs/cgroup/memory/memory.limit_in_bytes": "1000\n", "sys/fs/cgroup/memory/memory.stat": "total_rss 100\n",
		},
	} {
		root := fstest.MapFS{"proc/meminfo": {Data: []byte("MemFree: 1 kB\nMemAvailable:    4 kB\nSwapFree: 1 kB\n")}}
		for name, text := range files {
			root[name] = &fstest.MapFile{Data: []byte(text)}
		}
		if got := freeMemory(root); got != want {
			t.Errorf("got %d, want %d", got, want)
		}
	}
}
