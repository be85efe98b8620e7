package validate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"gpu2cpu/parallel"
	"gpu2cpu/validate/internal/array"
	"gpu2cpu/validate/internal/casefile"
	"gpu2cpu/validate/internal/launch"
)

// encode returns the bytes of count values of a type, which a case gives as a number, a list or fields.
func (b *binding) encode(v *casefile.Value, t parameterType, count int) (launch.Arg, error) {
	arg, numbers := launch.Arg{Bytes: make([]byte, int64(count)*t.Size)}, t.numbers()
	whole := len(t.typedFields()) == len(t.Fields)
	switch {
	case v.Typed != nil && whole && len(v.Typed) == len(numbers):
		offsets := make([]int64, len(numbers))
		for i, f := range numbers {
			offsets[i] = f.Offset
		}
		return arg, t.storeTyped(arg.Bytes, v.Typed, offsets)
	case v.Typed != nil: // with padding or the bytes of a union among them
		offsets, size := layOut(v.Typed)
		if align := max(t.Align, 1); (size+align-1)/align*align != t.Size {
			return arg, fmt.Errorf("the parameter is %s, with %d numbers in %d bytes; %d in %d bytes are given",
				t.Name, len(numbers), t.Size, len(v.Typed), size)
		}
		return arg, t.storeTyped(arg.Bytes, v.Typed, offsets)
	case !whole || len(numbers) == 0:
		return arg, fmt.Errorf("the parameter is %s; give its %d bytes as { fields = [...] }", t.Name, t.Size)
	}
	all := slices.Clone(numbers)
	for i := 1; i < count; i++ {
		for _, f := range numbers {
			f.Offset += int64(i) * t.Size
			all = append(all, f)
		}
	}
	return arg, b.storeFields(&arg, v, "the parameter is "+t.Name, "", all)
}

// countIn returns how many values of the type a list holds, at least.
func (t parameterType) countIn(v *casefile.Value) int {
	return max(len(v.Leaves())/max(len(t.numbers()), 1), 1)
}

// storeFields gives a value to the numbers whose names start with prefix.
func (b *binding) storeFields(into *launch.Arg, v *casefile.Value, subject, prefix string, numbers []parallel.Field) error {
	if v.Named != nil && (len(numbers) > 1 || numbers[0].Name != strings.TrimSuffix(prefix, ".")) {
		return b.storeNamed(into, v, subject, prefix, numbers)
	}
	leaves := v.Leaves()
	if len(numbers) == 1 && numbers[0].Pointer != nil && len(leaves) > 1 {
		leaves = []*casefile.Value{v} // it gives what the pointer points to
	}
	switch {
	case len(numbers) == 1 && (len(leaves) > 1 || leaves[0].Number == nil && numbers[0].Number != parallel.Address):
		return fmt.Errorf("%s; want a number", subject)
	case len(leaves) != len(numbers):
		return fmt.Errorf("%s; want a list of %d numbers", subject, len(numbers))
	}
	for i, f := range numbers {
		if err := b.storeField(into, leaves[i], f); err != nil && f.Name != "" {
			return fmt.Errorf("%s: %w", f.Name, err)
		} else if err != nil {
			return err
		}
	}
	return nil
}

func (b *binding) storeNamed(into *launch.Arg, v *casefile.Value, subject, prefix string, numbers []parallel.Field) error {
	var names []string
	members := map[string][]parallel.Field{}
	for _, f := range numbers {
		name := strings.TrimPrefix(f.Name, prefix)
		if end := strings.IndexAny(name, ".["); end >= 0 {
			name = name[:end]
		}
		if members[name] = append(members[name], f); len(members[name]) == 1 {
			names = append(names, name)
		}
	}
	for _, given := range v.Named {
		if members[given.Name] == nil {
			return fmt.Errorf("%s, which has no field %q%s", subject, given.Name, casefile.Suggest(given.Name, names))
		}
		path := prefix + given.Name
		if err := b.storeFields(into, given, "it has the field "+path, path+".", members[given.Name]); err != nil {
			return err
		}
		delete(members, given.Name)
	}
	if at := slices.IndexFunc(names, func(name string) bool { return members[name] != nil }); at >= 0 {
		return fmt.Errorf("the field %s is missing", prefix+names[at])
	}
	return nil
}

func (b *binding) storeField(into *launch.Arg, v *casefile.Value, f parallel.Field) error {
	if f.Number == parallel.Address && v.Number == nil {
		return b.storePointer(into, f.Offset, v, parameterType{cmp.Or(f.Pointer, &parallel.SourceType{Name: "void *"})})
	}
	own := arrayType(f.Number)
	if integer, _ := v.Number.(int64); f.Number == parallel.Char && integer < 0 {
		own.Class = array.Signed
	}
	n, err := own.Number(v.Number)
	n.Store(into.Bytes[f.Offset:])
	return err
}

// layOut aligns numbers as C does the members of a struct.
func layOut(numbers []array.Number) (offsets []int64, end int64) {
	for _, n := range numbers {
		size := int64(n.Type.Size)
		offset := (end + size - 1) / size * size
		offsets, end = append(offsets, offset), offset+size
	}
	return offsets, end
}

func (t parameterType) storeTyped(data []byte, given []array.Number, offsets []int64) error {
	for _, f := range t.numbers() {
		name := cmp.Or(f.Name, "its value")
		switch at, found := slices.BinarySearch(offsets, f.Offset); {
		case !found:
			return fmt.Errorf("in %s, %s is %s at offset %d, where no field is given", t.Name, name, f.Number, f.Offset)
		case !isAkin(f, given[at].Type) || !takes(f, given[at]):
			return fmt.Errorf("in %s, %s is %s, but the %s %s is given", t.Name, name, f.Number, given[at].Type, given[at])
		}
	}
	for i, n := range given {
		n.Store(data[offsets[i]:])
	}
	return nil
}
