package lookup

import (
	"maps"
	"path/filepath"
	"strings"
)

// TraceFlag has a linker print the files that it reads, with the members of thin archives.
const TraceFlag = "-Wl,-t,-t"

// Traced returns the names in a linker's trace. Some are members of archives, and no files.
func Traced(trace string) Set {
	names := Set{}
	for line := range strings.Lines(trace) {
		// Linkers write a member as (x.a)y.o or as x.a(y.o), and a file's own name may have brackets too.
		line = strings.TrimSuffix(line, "\n")
		names.Add(line)
		if i := strings.LastIndex(line, ")"); i == len(line)-1 && strings.Contains(line, "(") {
			open := strings.LastIndex(line, "(")
			names.Add(line[:open], line[open+1:i])
		} else if i > 0 && line[0] == '(' {
			names.Add(line[1:i])
		}
	}
	return names
}

// Link describes one or more runs of the linker.
type Link struct {
	Args    []string // of the compiler that started it
	Files   Set      // what was read
	Folders Set      // the search path that the compiler and the linker add
}

// Libraries returns the places where the linker may have looked for files.
func (l *Link) Libraries() Set {
	folders, names := maps.Clone(l.Folders), Set{}
	folders.Add("") // for the names in a linker script, which are also looked for beside it
	library := func(stem string) { names.Add(stem+".so", stem+".a") }
	for _, arg := range l.Args {
		if folder, ok := strings.CutPrefix(arg, "-L"); ok {
			folders.Add(folder)
		} else if name, ok := strings.CutPrefix(arg, "-l:"); ok {
			names.Add(name)
		} else if name, ok := strings.CutPrefix(arg, "-l"); ok {
			library("lib" + name)
		}
	}
	for path := range l.Files {
		folder, name := filepath.Split(path)
		folders.Add(folder)
		names.Add(name)
		if extension := filepath.Ext(name); extension == ".so" || extension == ".a" {
			library(strings.TrimSuffix(name, extension))
		}
	}
	places := Set{}
	places.addEach(folders, names)
	return places
}
