package lookup

import (
	"path/filepath"
	"strings"

	"gpu2cpu/internal/cache"
)

// Compilation describes one or more runs of the preprocessor.
type Compilation struct {
	Files   Set // what was read
	Folders Set // the search path, whether or not its folders exist
	System  Set // those of Folders that are the compiler's own
	Flags   Set // the -D and --include= flags are of interest
	// Precompiled says that x.h.gch may stand in for x.h, as it does for gcc.
	Precompiled bool
	// FixedTime says that __DATE__ and __TIME__ do not follow the clock.
	FixedTime bool
}

// Headers returns the places where headers were looked for, as inputs of a cache entry. It adds cache.Today or
// cache.Unknown if the result depends on more than files.
func (c *Compilation) Headers() Set {
	places, names, computing := Set{}, Set{}, Set{}
	var directives []directive
	read := Set{}
	for path := range c.Files {
		read.Add(filepath.Base(path))
	}
	note := func(folder string, s source) {
		names.Add(s.angled...)
		names.Add(s.quoted...)
		for _, name := range s.quoted {
			places.Add(Join(folder, name))
		}
		if s.computed {
			computing.Add(folder)
		}
		for _, text := range s.directives {
			directives = append(directives, directive{text, folder})
		}
		if s.date && !c.FixedTime {
			places.Add(cache.Today)
		}
		if s.opaque || s.time && !c.FixedTime {
			places.Add(cache.Unknown)
		}
	}
	note("", scan(c.flagsAsText()))
	for path := range c.Files {
		if c.isSystem(path) {
			note(Folder(path), scanSystemFile(path).only(read))
		} else {
			note(Folder(path), scanFile(path))
		}
		// A name that came from a macro shows only in the path that was found.
		for folder := range c.Folders {
			if name, ok := strings.CutPrefix(path, Join(folder, "")); ok && !strings.HasPrefix(name, "/") {
				names.Add(name)
			}
		}
	}
	probed, asking, ok := probes(directives)
	if !ok {
		places.Add(cache.Unknown)
	}
	places.addEach(asking, probed)
	places.addEach(c.Folders, probed)
	places.addEach(c.Folders, names)
	places.addEach(computing, names)
	if c.Precompiled {
		c.addPrecompiled(places)
	}
	return places
}

func (c *Compilation) isSystem(path string) bool {
	for folder := range c.System {
		if strings.HasPrefix(path, Join(folder, "")) {
			return true
		}
	}
	return false
}

func (c *Compilation) flagsAsText() (text []byte) {
	for flag := range c.Flags {
		if definition, ok := strings.CutPrefix(flag, "-D"); ok {
			text = append(text, "#define "+strings.Replace(definition, "=", " ", 1)+"\n"...)
		} else if path, ok := strings.CutPrefix(flag, "--include="); ok {
			text = append(text, `#include "`+path+"\"\n"...)
		}
	}
	return text
}

func (c *Compilation) addPrecompiled(places Set) {
	var precompiled []string
	for path := range places {
		if path != cache.Unknown && path != cache.Today && !c.isSystem(path) {
			precompiled = append(precompiled, path+".gch")
		}
	}
	places.Add(precompiled...)
}
