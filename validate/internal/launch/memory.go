package launch

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"sync"

	"golang.org/x/sys/unix"
)

// guardBytes is the size of the zone on each side of a buffer that the kernel must leave alone.
const guardBytes = 4096

// Memory is the buffers of one run of a job. They lie outside Go's heap, so that a lack of room is an error and not a crash,
// and in a file that has no name, so that the process of the launch works on them in place.
type Memory struct {
	Buffers [][]byte // valid until Free
	offsets []int
	whole   []byte // a page for the outcome, and each buffer between its guard zones; in the file, the job follows
	file    *os.File
}

// Free gives the memory back.
func (m *Memory) Free() {
	_ = unix.Munmap(m.whole) // it fails only if nothing is mapped
	m.file.Close()
	m.Buffers, m.whole = nil, nil
}

// load returns the job's buffers as they are before the launch.
func (j *Job) load() (*Memory, error) {
	m, size := &Memory{}, guardBytes
	for _, b := range j.Buffers {
		m.offsets = append(m.offsets, size+guardBytes)
		size += (b.Size+guardBytes-1)/guardBytes*guardBytes + 2*guardBytes
	}
	if err := m.allocate(size); err != nil {
		return nil, fmt.Errorf("there is not enough memory for buffers of %d MiB: %w", (size-1)>>20+1, err)
	}
	for i, b := range j.Buffers {
		m.Buffers = append(m.Buffers, m.whole[m.offsets[i]:][:b.Size:b.Size])
		if b.Fill == nil {
			continue
		}
		if err := b.Fill(m.Buffers[i]); err != nil {
			m.Free()
			return nil, err
		}
	}
	return m, nil
}

// allocating lets each allocation see what the earlier ones have left.
var allocating sync.Mutex

func (m *Memory) allocate(size int) error {
	allocating.Lock()
	defer allocating.Unlock()
	if err := checkRoom(size); err != nil {
		return err
	}
	descriptor, err := unix.MemfdCreate("gpu2cpu-buffers", unix.MFD_CLOEXEC)
	if err != nil {
		return err
	}
	m.file = os.NewFile(uintptr(descriptor), "buffers")
	// Pages that were promised but cannot be had would end the process when they were touched.
	for err = unix.EINTR; errors.Is(err, unix.EINTR); {
		err = unix.Fallocate(descriptor, 0, 0, int64(size))
	}
	if err == nil {
		m.whole, err = unix.Mmap(descriptor, 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	}
	if err != nil {
		m.file.Close()
	}
	return err
}

func (m *Memory) zones(buffer int) (before, after []byte) {
	start := m.offsets[buffer]
	return m.whole[start-guardBytes : start], m.whole[start+len(m.Buffers[buffer]):][:guardBytes]
}

// guardPattern returns bytes that differ between buffers, so that a copy from one zone to another shows.
func guardPattern(buffer int) (before, after []byte) {
	zones := make([]byte, 2*guardBytes)
	_, _ = rand.NewChaCha8([32]byte{byte(buffer), byte(buffer >> 8)}).Read(zones) // it never fails
	return zones[:guardBytes], zones[guardBytes:]
}

func (m *Memory) setGuards() {
	for i := range m.Buffers {
		before, after := m.zones(i)
		wantBefore, wantAfter := guardPattern(i)
		copy(before, wantBefore)
		copy(after, wantAfter)
	}
}

func (m *Memory) checkGuards(buffers []Buffer) error {
	for i, b := range buffers {
		before, after := m.zones(i)
		wantBefore, wantAfter := guardPattern(i)
		for at := range guardBytes {
			switch {
			case after[at] != wantAfter[at]:
				return b.overrun((b.Size + at) / b.ElemSize)
			case before[guardBytes-1-at] != wantBefore[guardBytes-1-at]:
				return b.overrun(-1 - at/b.ElemSize)
			}
		}
	}
	return nil
}

func (b Buffer) overrun(index int) error {
	return fmt.Errorf("the kernel wrote %s[%d], outside its %d elements", b.Name, index, b.Size/b.ElemSize)
}
