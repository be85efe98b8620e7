package cache

import (
	"bytes"
	"encoding/gob"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

const manifestName = ".manifest"

// manifest says when an entry may be used.
type manifest struct {
	Files    []product
	Inputs   []input
	Absences []absence
	// Torn marks an entry whose inputs changed while it was built. It serves the build that made it and no other.
	Torn bool
}

type product struct {
	Name     string
	Checksum uint32
}

// writeManifest describes dir and returns the size of its files.
func (c *Cache) writeManifest(dir string, inputs []string, started time.Time) (m *manifest, size int64, err error) {
	m = &manifest{}
	c.record(m, inputs, started)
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
		return nil, 0, err
	}
	var encoded bytes.Buffer
	if err := gob.NewEncoder(&encoded).Encode(m); err != nil {
		return nil, 0, err
	}
	return m, size + int64(encoded.Len()), os.WriteFile(filepath.Join(dir, manifestName), encoded.Bytes(), 0o600)
}

// soundManifest returns the manifest of the entry in dir if that is whole and up to date, and otherwise nil.
func (c *Cache) soundManifest(dir string) *manifest {
	encoded, err := os.ReadFile(filepath.Join(dir, manifestName))
	var m manifest
	if err != nil || gob.NewDecoder(bytes.NewReader(encoded)).Decode(&m) != nil || m.Torn {
		return nil
	}
	for _, in := range m.Inputs {
		if !c.unchanged(in) {
			return nil
		}
	}
	for _, a := range m.Absences {
		if !c.stillAbsent(a) {
			return nil
		}
	}
	for _, file := range m.Files {
		if checksum, _, err := checksumOf(filepath.Join(dir, file.Name)); err != nil || checksum != file.Checksum {
			return nil
		}
	}
	return &m
}

// Inputs returns the inputs of the entry, for an entry that is made from it.
func (e *Entry) Inputs() (paths []string) {
	if e.manifest.Torn {
		paths = append(paths, Unknown)
	}
	for _, in := range e.manifest.Inputs {
		paths = append(paths, in.Path)
	}
	for _, a := range e.manifest.Absences {
		paths = append(paths, a.paths()...)
	}
	return paths
}

// checksumOf takes a symbolic link's text for its content.
func checksumOf(path string) (checksum uint32, size int64, err error) {
	if target, err := os.Readlink(path); err == nil {
		return crc32.ChecksumIEEE([]byte(target)), int64(len(target)), nil
	}
	file, err := os.Open(path)
	if err != nil {
		return 0, 0, err
	}
	defer file.Close()
	hash := crc32.NewIEEE()
	size, err = io.Copy(hash, file)
	return hash.Sum32(), size, err
}
