package frontend

import "gpu2cpu/frontend/internal/llvm"

func (f *funcImporter) inlinePTX(*llvm.Instr) scalars {
	f.unsupported("inline PTX")
	return nil
}
