package driver

import "gpu2cpu/internal/files/outfile"

// The kinds of text that builds write.
var (
	LLVMText = outfile.Prefixed("an LLVM module that gpu2cpu wrote", `target triple = "`)
	// ModuleText is what `gpu2cpu opt` writes.
	ModuleText = outfile.Matching("IR text", `\A(?:pir \d+\n|target triple = ")`)
)
