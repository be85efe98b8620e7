package driver

import (
	"context"
	"errors"
	"strings"

	"gpu2cpu/internal/diag"
	"gpu2cpu/internal/files/infile"
	"gpu2cpu/parallel"
)

// Load returns the module in a file of IR text, or the imported device code of a CUDA source. Only the second needs
// clang, so b may have no Toolchain.
func (b *Build) Load(ctx context.Context, path string) (*parallel.Module, error) {
	if LanguageOf(path) != CUDA {
		return readIR(path)
	}
	importing := *b
	if b.Toolchain == nil {
		var err error
		if importing.Toolchain, err = Open(b.Log); err != nil {
			return nil, err
		}
		defer importing.Close()
	}
	imported, err := importing.Import(ctx, path)
	if err != nil {
		return nil, err
	}
	return imported.Module, nil
}

func readIR(path string) (*parallel.Module, error) {
	if err := CheckSource(path); err != nil {
		return nil, err
	}
	text, err := infile.ReadText(path, MaxSourceBytes)
	if err != nil {
		return nil, err
	}
	m, err := parallel.Parse(path, string(text))
	if err == nil {
		err = parallel.Verify(m)
	}
	if syntax, ok := errors.AsType[*parallel.SyntaxError](err); ok {
		return nil, diag.Errorf(syntax.Pos, "%s", syntax.Message)
	}
	if broken, ok := errors.AsType[*parallel.VerifyError](err); ok {
		return nil, diag.Errorf(parallel.Pos{File: path}, "%v\n%s", broken, strings.TrimRight(broken.Listing(), "\n"))
	}
	return m, err
}
