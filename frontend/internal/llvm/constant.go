package llvm

// Int returns the sign-extended value of an integer constant of at most 64 bits.
func (v *Value) Int() (int64, bool) {
	if v.Kind != Number || v.Type.Bits > 64 {
		return 0, v.Kind == Zero
	}
	unused := 64 - v.Type.Bits
	return int64(v.Bits.Uint64()) << unused >> unused, true
}

// IsInt reports whether v is the given integer constant.
func (v *Value) IsInt(want int64) bool {
	n, ok := v.Int()
	return ok && n == want
}

// Address evaluates a constant of the form symbol + addend. The symbol is empty if it is a plain number.
func (v *Value) Address() (symbol string, addend int64, ok bool) {
	switch v.Kind {
	case Symbol:
		return v.Name, 0, true
	case Zero, Number:
		addend, ok = v.Int()
		return "", addend, ok
	case Expr:
		symbol, addend, ok = v.Expr.Args[0].Address()
		extra, known := v.Expr.displacement()
		return symbol, addend + extra, ok && known
	}
	return "", 0, false
}

// displacement returns what a constant expression adds to its first operand.
func (in *Instr) displacement() (int64, bool) {
	switch in.Op {
	case "addrspacecast", "bitcast", "ptrtoint", "inttoptr":
		return 0, true
	case "add":
		return in.Args[1].Int()
	case "getelementptr":
		steps, offset := in.AddressSteps()
		return offset, len(steps) == 0
	}
	return 0, false
}

// AddressStep is a term of an address that is not constant.
type AddressStep struct {
	Index *Value
	Scale int64
}

// AddressSteps returns what a getelementptr adds to its pointer: some scaled indices and a number of bytes.
func (in *Instr) AddressSteps() (steps []AddressStep, offset int64) {
	t := &Type{Kind: Array, Elem: in.Elem}
	for _, index := range in.Args[1:] {
		n, constant := index.Int()
		member, at := t.Member(n)
		if !constant && member.Size > 0 {
			steps = append(steps, AddressStep{index, member.Size})
		}
		t, offset = member, offset+at
	}
	return steps, offset
}
