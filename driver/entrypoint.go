package driver

import (
	"context"
	"os"
	"path/filepath"

	"gpu2cpu/internal/lazy"
)

// mainWord matches preprocessed C++ that mentions main outside the line markers.
var mainWord = lazy.Regexp(`(?m)^([^#\n].*)?\bmain\b`)

// DefinesMain reports whether a CUDA source is a program. It fails if the source does not compile, unless the
// preprocessor shows that nothing in it is called main, as in a fragment that another file includes.
func (b *Build) DefinesMain(ctx context.Context, source string) (bool, error) {
	if err := CheckSource(source); err != nil {
		return false, err
	}
	const marker = "main"
	entry, err := b.Cached(ctx, b.Key("main", b.Options, source), func(b *Build, dir string) ([]string, error) {
		host, err := b.runHostPass(ctx, source)
		if err == nil && host.llvm.DefinesMain() {
			err = os.WriteFile(filepath.Join(dir, marker), nil, 0o666)
		}
		return nil, err
	})
	if err != nil {
		if texts, _, failure := b.Preprocess(ctx, Source{source, CUDA}); failure == nil && !mainWord().Match(texts[0]) {
			return false, nil
		}
		return false, err
	}
	defer entry.Release()
	return exists(entry.Path(marker)), nil
}
