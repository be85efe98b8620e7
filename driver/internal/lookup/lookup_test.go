package lookup

import (
	"os"
	"testing"

	"gpu2cpu/internal/cache"
)

func TestHeaders(t *testing.T) {
	t.Chdir(t.TempDir())
	const nothing = "none"
	for text, want := range map[string]string{
		`#include "a.h" // <b.h>`:                                                  "a.h",
		"/**/ #  include_next \\\n /* */ <a.h>":                                    "inc/a.h",
		`#include "link/../a.h"`:                                                   "inc/link/../a.h",
		"#if defined __has_include && __has_include ( <a/b.h> )":                   "inc/a/b.h",
		"#define H \"a.h\"\n#define G H\n#if __has_include(G)":                     "a.h",
		"#if __has_include(FROM_FLAG)":                                             "inc/flag.h",
		"#define HAS(x) __has_include(x)\n#define HAS2(y) HAS(y)\n#if HAS2(<a.h>)": "inc/a.h",
		"#define HAS(...) __has_include(__VA_ARGS__)\n#if HAS(<a.h>)":              "inc/a.h",
		"#define HAS __has_include\n#if HAS(<a.h>)":                                "inc/a.h",
		"#define HAS_A (__has_include(<a.h>) && 1)":                                "inc/a.h",
		"#define HAS(x) __has_include(<x.h>)\n#if HAS(a)":                          cache.Unknown,
		"#define HAS(x) __has_include(#x)":                                         cache.Unknown,
		"#if __has_include(STR(a.h))":                                              cache.Unknown,
		"#ifndef __has_include\n#define __has_include(x) 0":                        nothing,
		"puts(__DATE__);":                                                          cache.Today,
		"/* now */ puts(__TIME__);":                                                cache.Unknown,
		"  // puts(__TIME__);":                                                     nothing,
		`asm(".incbin \"data\"");`:                                                 cache.Unknown,
	} {
		if err := os.WriteFile("x.cu", []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
		c := Compilation{Files: Set{"x.cu": true}, Folders: Set{"inc": true}, Flags: Set{`-DFROM_FLAG="flag.h"`: true}}
		places := c.Headers()
		if want != nothing && !places[want] || want != cache.Unknown && places[cache.Unknown] {
			t.Errorf("%q gives %v, want %q", text, places, want)
		}
	}
}

func TestTraced(t *testing.T) {
	names := Traced("a (1)/x.o\n(lib/liba.a)m.o\nlibthin.a(./f.o)\n-lm (/lib/libm.so)\n")
	for _, want := range []string{"a (1)/x.o", "lib/liba.a", "libthin.a", "./f.o", "/lib/libm.so"} {
		if !names[want] {
			t.Errorf("%s is not among %v", want, names)
		}
	}
}
