package cache

import (
	"bytes"
	"crypto/sha256"
	"encoding/gob"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"
)

const manifestName = ".manifest"

// manifest says when an entry may be used.
type manifest struct {
	Files  []product
	Inputs []input
	// Torn marks an entry whose inputs changed while it was built. It serves the build that made it and no other.
	Torn bool
}

type product struct {
	Name     string
	Checksum uint32
}

type input struct {
	Path   string
	Stamp  stamp // zero if there is no such file
	Digest [sha256.Size]byte
}

// stamp changes whenever a file does, and sometimes when it does not.
type stamp struct {
	Size, Modified, Changed int64
	Inode                   uint64
}

func stampOf(path string) stamp {
	var stat syscall.Stat_t
	if syscall.Stat(path, &stat) != nil || stat.Mode&syscall.S_IFMT != syscall.S_IFREG {
		return stamp{}
	}
	return stamp{Size: stat.Size, Modified: stat.Mtim.Nano(), Changed: stat.Ctim.Nano(), Inode: stat.Ino}
}

// writeManifest describes dir and returns the size of its files.
func (c *Cache) writeManifest(dir string, inputs []string, started time.Time) (size int64, err error) {
	var m manifest
	for _, path := range inputs {
		in := c.observe(path)
		m.Inputs = append(m.Inputs, in)
		m.Torn = m.Torn || path == Unknown || in.Stamp.Changed > started.UnixNano() && !c.holds(path)
	}
	err = fs.WalkDir(os.DirFS(dir), ".", func(name string, file fs.DirEntry, err error) error {
		if err != nil || file.IsDir() {
			return err
		}
		checksum, length, err := checksumOf(filepath.Join(dir, name))
		m.Files = append(m.Files, product{name, checksum})
		size += length
		return err
	})
	if err != nil {
		return 0, err
	}
	var encoded bytes.Buffer
	if err := gob.NewEncoder(&encoded).Encode(m); err != nil {
		return 0, err
	}
	return size + int64(encoded.Len()), os.WriteFile(filepath.Join(dir, manifestName), encoded.Bytes(), 0o600)
}

// holds reports whether path is in another entry, which one build may both make and read.
func (c *Cache) holds(path string) bool {
	relative, err := filepath.Rel(c.dir, path)
	return err == nil && filepath.IsLocal(relative)
}

// sound reports whether the entry in dir is whole and up to date.
func (c *Cache) sound(dir string) bool {
	encoded, err := os.ReadFile(filepath.Join(dir, manifestName))
	var m manifest
	if err != nil || gob.NewDecoder(bytes.NewReader(encoded)).Decode(&m) != nil || m.Torn {
		return false
	}
	for _, in := range m.Inputs {
		if stampOf(in.Path) != in.Stamp && c.observe(in.Path).Digest != in.Digest {
			return false
		}
	}
	for _, file := range m.Files {
		if checksum, _, err := checksumOf(filepath.Join(dir, file.Name)); err != nil || checksum != file.Checksum {
			return false
		}
	}
	return true
}

// observe returns the present state of an input. Many entries share the system's headers, so each is read once.
func (c *Cache) observe(path string) input {
	in := input{Path: path, Stamp: stampOf(path)}
	if in.Stamp == (stamp{}) {
		return in
	}
	if known, ok := c.digests.Load(in); ok {
		in.Digest, _ = known.([sha256.Size]byte)
		return in
	}
	if content, err := os.ReadFile(path); err == nil {
		digest := sha256.Sum256(content)
		c.digests.Store(in, digest)
		in.Digest = digest
	}
	return in
}

func checksumOf(path string) (checksum uint32, size int64, err error) {
	file, err := os.Open(path)
	if err != nil {
		return 0, 0, err
	}
	defer file.Close()
	hash := crc32.NewIEEE()
	size, err = io.Copy(hash, file)
	return hash.Sum32(), size, err
}
