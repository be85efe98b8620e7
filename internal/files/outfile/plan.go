package outfile

import (
	"fmt"
	"io/fs"
	"os"
	"sync"
	"syscall"
)

// Plan holds one run to the rule for outputs: none replaces a file that the run reads, that another output names, or
// that is of another kind. A run tells its Plan of every file, in any order, before it writes the first.
//
// A use completes "x.h is …" in a refusal, such as "a header that x.cu includes". Devices, pipes and open descriptors
// such as /dev/stdout may be used any number of times.
//
// The zero Plan is ready, and its methods may be called concurrently.
type Plan struct {
	mutex           sync.Mutex
	folders         resolver
	seen            map[string]bool // the inputs, as spelled, that clash with no output
	inputs, outputs uses
}

// Reads notes an input, which need not exist. It fails if that is one of the outputs.
func (p *Plan) Reads(path, use string) error {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.seen[path] {
		return nil
	}
	input := p.locate(path, use)
	if input.stream() {
		return nil
	}
	p.inputs.add(input)
	if output := p.outputs.find(input); output != nil {
		return clash(output, input)
	}
	p.seen[path] = true
	return nil
}

// Writes notes an output. It fails if that has another use, or holds something that is not of the given kind.
func (p *Plan) Writes(path, use string, kind Kind) error {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	output := p.locate(path, use)
	switch {
	case output.info != nil && output.info.IsDir():
		return fmt.Errorf("%s is a folder, and cannot be %s", path, use)
	case output.stream():
		return nil
	}
	if input := p.inputs.find(output); input != nil {
		return clash(output, input)
	}
	// Outputs that are hard links to one file come apart when they are written.
	if other := p.outputs.byPath[output.resolved]; other != nil {
		return clash(output, other)
	}
	p.outputs.add(output)
	if output.info == nil || output.info.Size() == 0 {
		return nil
	}
	switch ours, err := kind.holds(path, output.info.Size()); {
	case err != nil:
		return describe(path, err)
	case !ours:
		return fmt.Errorf("%s is not %s, and %s would replace it; remove it, or name another output", path, kind.Name, use)
	}
	return nil
}

func clash(output, other *file) error {
	if output.path == other.path {
		return fmt.Errorf("%s is %s, and cannot also be %s", other.path, other.use, output.use)
	}
	return fmt.Errorf("%s is %s, and cannot also be %s, as %s", other.path, other.use, output.use, output.path)
}

// file is one use of a file.
type file struct {
	path, use string
	location
}

func (p *Plan) locate(path, use string) *file {
	if p.seen == nil {
		p.seen, p.folders = map[string]bool{}, resolver{}
	}
	return &file{path, use, p.folders.locate(path)}
}

// uses holds the first use of each file.
type uses struct {
	byPath  map[string]*file
	byInode map[inode]*file
}

type inode struct{ device, number uint64 }

func inodeOf(info fs.FileInfo) inode {
	stat, _ := info.Sys().(*syscall.Stat_t)
	return inode{stat.Dev, stat.Ino}
}

func (u *uses) add(f *file) {
	if u.byPath == nil {
		u.byPath, u.byInode = map[string]*file{}, map[inode]*file{}
	}
	if u.byPath[f.resolved] != nil {
		return
	}
	u.byPath[f.resolved] = f
	if f.info != nil {
		u.byInode[inodeOf(f.info)] = f
	}
}

func (u *uses) find(f *file) *file {
	if other := u.byPath[f.resolved]; other != nil || f.info == nil {
		return other
	}
	if other := u.byInode[inodeOf(f.info)]; other != nil {
		// If the other has been replaced since, its inode may have gone to a stranger.
		if now, err := os.Stat(other.resolved); err == nil && os.SameFile(now, f.info) {
			return other
		}
	}
	return nil
}
