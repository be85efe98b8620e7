package casefile

import (
	"archive/zip"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"gpu2cpu/internal/diag"
	"gpu2cpu/internal/files/infile"
	"gpu2cpu/parallel"
	"gpu2cpu/validate/internal/array"
)

// DataFile names an .npy file, or an array in an .npz archive. The zero DataFile names nothing.
type DataFile struct {
	Path string
	// Member is the array that the case asks for. If it is empty, that is the only one, or else the argument's namesake.
	Member   string
	argument string
	Pos      parallel.Pos
}

var archiveMember = regexp.MustCompile(`(?is)^(.*?\.npz):(.+)$`)

func (b *Buffer) parseDataFile(key string) DataFile {
	n, f := b.table.get(key), DataFile{argument: b.Name, Pos: b.Pos}
	if match := archiveMember.FindStringSubmatch(n.word()); match != nil {
		n.value, f.Member = match[1], match[2]
	}
	f.Path = n.filePath()
	return f
}

func (f DataFile) String() string { return strings.TrimSuffix(f.Path+":"+f.Member, ":") }

// IsArchive reports whether the file is, or is meant to be, an .npz archive.
func (f DataFile) IsArchive() bool {
	if start, _ := infile.ReadStart(f.Path, 2); len(start) > 0 {
		return string(start) == "PK"
	}
	return strings.EqualFold(filepath.Ext(f.Path), ".npz")
}

// Read returns the array once it has checked that all of it can be read. ifMissing ends the message if there is no file.
func (f DataFile) Read(ifMissing string, maxBytes int) (array.Source, error) {
	locate := func(err error) error {
		switch {
		case err == nil:
			return nil
		case errors.Is(err, fs.ErrNotExist):
			return diag.Errorf(f.Pos, "%s does not exist%s", f.Path, ifMissing)
		}
		return diag.Errorf(f.Pos, "cannot read %s: %v", f, err)
	}
	s, err := array.ReadNpy(f.open)
	if err == nil && s.Bytes() > maxBytes {
		err = fmt.Errorf("it holds %d bytes, which is over the limit of %d for a buffer", s.Bytes(), maxBytes)
	}
	if err != nil {
		return s, locate(err)
	}
	runs := s.Runs
	s.Runs = func(visit func(int, []byte)) error { return locate(runs(visit)) }
	return s, s.Runs(func(int, []byte) {})
}

func (f DataFile) open() (io.ReadCloser, error) {
	if !f.IsArchive() && f.Member == "" {
		return infile.Open(f.Path)
	}
	file, err := infile.Open(f.Path)
	if err != nil {
		return nil, err
	}
	info, err := file.Stat()
	var member io.Reader
	if err == nil {
		member, err = f.openMember(file, info.Size())
	}
	if err != nil {
		file.Close()
		return nil, err
	}
	return struct {
		io.Reader
		io.Closer
	}{member, file}, nil
}

func (f DataFile) openMember(file io.ReaderAt, size int64) (io.Reader, error) {
	archive, err := zip.NewReader(file, size)
	if err != nil {
		return nil, fmt.Errorf("it is not a whole .npz archive (%w)", err)
	}
	var names []string
	for _, member := range archive.File {
		names = append(names, strings.TrimSuffix(member.Name, ".npy"))
	}
	name := cmp.Or(strings.TrimSuffix(f.Member, ".npy"), f.argument)
	if len(names) == 1 && f.Member == "" {
		name = names[0]
	}
	at := slices.Index(names, name)
	if at < 0 {
		return nil, fmt.Errorf(`name one of its arrays, as "%s:NAME"; it has none called %q%s`, filepath.Base(f.Path), name, Suggest(name, names))
	}
	return archive.File[at].Open()
}
