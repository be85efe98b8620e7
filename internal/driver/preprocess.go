package driver

import (
	"context"
	"slices"

	"gpu2cpu/internal/shell"
)

// Preprocess returns a source after the preprocessor, and its dependencies. A CUDA source gives two texts: the host's,
// then the device's.
func (b *Build) Preprocess(ctx context.Context, source Source) (texts [][]byte, dependencies []string, err error) {
	source = source.resolved()
	if err := CheckSource(source.Path); err != nil {
		return nil, nil, err
	}
	lines, err := b.preprocessorCommands(ctx, source)
	if err != nil {
		return nil, nil, err
	}
	var inputs []string
	for _, line := range lines {
		read, err := listInputs(b.OmitSystemHeaders, func(depend []string) error {
			text, _, err := b.runTool(ctx, slices.Concat(line, depend, []string{"-E"})...)
			texts = append(texts, text)
			return err
		})
		if err != nil {
			return nil, nil, err
		}
		inputs = append(inputs, read...)
	}
	dependencies, err = b.dependencies(ctx, source.Path, inputs)
	return texts, dependencies, err
}

func (b *Build) preprocessorCommands(ctx context.Context, source Source) ([][]string, error) {
	if source.Language != CUDA {
		line, err := b.plainCommand(ctx, source)
		return [][]string{line}, err
	}
	includeDir, err := b.IncludeDir(ctx)
	var lines [][]string
	for _, p := range []pass{b.hostPass, b.devicePass} {
		args := p(b.config(includeDir, b.Preprocessor))
		lines = append(lines, slices.Concat([]string{b.Clang.Path, "--driver-mode=g++"}, args, []string{shell.Operand(source.Path)}))
	}
	return lines, err
}
