package outfile

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"path/filepath"
	"slices"
	"strings"
)

// Code is ELF, or what a build with -flto or on macOS or Windows has left in the same tree.
var Code = Prefixed("an object or a program", "\x7fELF", "BC\xc0\xde", "\xcf\xfa\xed\xfe", "MZ\x90\x00")

// Form is one of the things that machine code comes as.
type Form string

// The forms.
const (
	Object        Form = "an object"
	SharedLibrary Form = "a shared library"
	Program       Form = "a program"
)

// At returns the kind of code that an output of this form may replace at path. If the name is one for this form, that
// is any code, such as a build that forgot -c has left.
func (f Form) At(path string) Kind {
	named := formNamed(path)
	return Kind{string(f), func(start []byte) bool {
		held, known := formOf(start)
		return Code.Starts(start) && (!known || held == f || named == f)
	}}
}

// formNamed returns the form that a file's name suggests.
func formNamed(path string) Form {
	switch name := filepath.Base(path); {
	case slices.Contains([]string{".o", ".obj"}, filepath.Ext(name)):
		return Object
	case filepath.Ext(name) == ".so" || strings.Contains(name, ".so."):
		return SharedLibrary
	}
	return Program
}

// formOf reads the start of an ELF file. elf.NewFile would need the section headers, which are at its end.
func formOf(start []byte) (form Form, known bool) {
	var header elf.Header64
	if binary.Read(bytes.NewReader(start), binary.LittleEndian, &header) != nil || !bytes.HasPrefix(start, []byte(elf.ELFMAG)) {
		return "", false
	}
	switch elf.Type(header.Type) {
	case elf.ET_REL:
		return Object, true
	case elf.ET_EXEC:
		return Program, true
	}
	// A position-independent program differs from a library in naming the dynamic linker.
	segments := make([]elf.Prog64, header.Phnum)
	if binary.Read(bytes.NewReader(start[min(header.Phoff, uint64(len(start))):]), binary.LittleEndian, segments) != nil {
		return "", false
	}
	if slices.ContainsFunc(segments, func(p elf.Prog64) bool { return elf.ProgType(p.Type) == elf.PT_INTERP }) {
		return Program, true
	}
	return SharedLibrary, true
}
