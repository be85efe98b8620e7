package driver

import (
	"bytes"
	"context"

	"gpu2cpu/internal/clang"
	"gpu2cpu/internal/lazy"
)

// With -rdc, clang gives a static device variable a longer name once host code uses it. Device code that came earlier
// in the file keeps the short name, which nothing then defines.

const staticSuffix = "__static__"

var (
	renamedStatic = lazy.Regexp(`(?m)^(@[\w$.]+)` + staticSuffix + `\w+ = `)
	globalName    = lazy.Regexp(`(?m)^@[\w$.]+ = external .*\n|@[\w$.]+|"[^"]*"`)
)

// reuniteStatics returns a unit's bitcode with every use of a static variable under its final name.
func (b *Build) reuniteStatics(ctx context.Context, bitcode []byte) ([]byte, error) {
	if !bytes.Contains(bitcode, []byte(staticSuffix)) {
		return bitcode, nil
	}
	convert := func(input []byte, action string) ([]byte, error) {
		output, _, err := clang.RunTool(ctx, b.Clang.Path, input, append(deviceLinkArgs(), action, "-x", "ir", "-", "-o", "-")...)
		return output, err
	}
	text, err := convert(bitcode, "-emit-llvm")
	if err != nil {
		return nil, err
	}
	finalNames := map[string][]byte{}
	for _, match := range renamedStatic().FindAllSubmatch(text, -1) {
		finalNames[string(match[1])] = bytes.TrimSuffix(match[0], []byte(" = "))
	}
	text = globalName().ReplaceAllFunc(text, func(token []byte) []byte {
		name, _, isDeclaration := bytes.Cut(token, []byte(" = external "))
		switch final := finalNames[string(name)]; {
		case final == nil:
			return token
		case isDeclaration:
			return nil
		default:
			return final
		}
	})
	return convert(text, "-emit-llvm-bc")
}

// deviceLinkArgs has clang read and write device code without changing it.
func deviceLinkArgs() []string {
	return []string{"-cc1", "-triple", "nvptx64-nvidia-cuda", "-disable-llvm-passes", "-w"}
}
