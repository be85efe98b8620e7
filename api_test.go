package gpu2cpu_test

import (
	"flag"
	"fmt"
	"go/types"
	"os"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"
)

var update = flag.Bool("update", false, "rewrite testdata/api.txt")

// TestExportedAPI makes a change to what other Go modules can use show in review.
func TestExportedAPI(t *testing.T) {
	const golden = "testdata/api.txt"
	loaded, err := packages.Load(&packages.Config{Mode: packages.NeedName | packages.NeedTypes}, "./...")
	if err != nil || packages.PrintErrors(loaded) > 0 {
		t.Fatalf("cannot load the packages: %v", err)
	}
	var got []string
	for _, p := range loaded {
		if p.Name != "main" && !slices.Contains(strings.Split(p.PkgPath, "/"), "internal") {
			got = append(got, exported(p.Types)...)
		}
	}
	slices.Sort(got)
	if *update {
		if err := os.WriteFile(golden, []byte(strings.Join(got, "")), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	text, err := os.ReadFile(golden)
	if err != nil {
		t.Fatal(err)
	}
	want := slices.Collect(strings.Lines(string(text)))
	if changes := lacking("- ", want, got) + lacking("+ ", got, want); changes != "" {
		t.Errorf("the exported API has changed:\n%sTo accept that: go test . -run ExportedAPI -update", changes)
	}
}

// lacking returns the lines that are not among the others, each after a mark.
func lacking(mark string, lines, others []string) (text string) {
	for _, line := range lines {
		if !slices.Contains(others, line) {
			text += mark + line
		}
	}
	return text
}

// exported returns a line for each exported declaration, field and method. The values of constants are left out.
func exported(p *types.Package) (lines []string) {
	add := func(name, kind string, t types.Type) {
		lines = append(lines, fmt.Sprintf("%s.%s %s%s\n", strings.TrimPrefix(p.Path(), "gpu2cpu/"), name, kind, spell(t)))
	}
	for _, name := range p.Scope().Names() {
		object := p.Scope().Lookup(name)
		if !object.Exported() {
			continue
		}
		switch object.(type) {
		case *types.Const:
			add(name, "const ", object.Type())
		case *types.Var:
			add(name, "var ", object.Type())
		case *types.Func:
			add(name, "", object.Type())
		case *types.TypeName:
			shape := object.Type().Underlying()
			if record, ok := shape.(*types.Struct); ok {
				shape = types.NewStruct(nil, nil)
				for field := range record.Fields() {
					if field.Exported() {
						add(name+"."+field.Name(), "field ", field.Type())
					}
				}
			}
			add(name, "type ", shape)
			for method := range types.NewMethodSet(types.NewPointer(object.Type())).Methods() {
				if len(method.Index()) == 1 && method.Obj().Exported() { // a promoted one is listed with its own type
					add(name+"."+method.Obj().Name(), "", method.Type())
				}
			}
		}
	}
	return lines
}

// spell writes a type without the names of parameters, on which no caller depends.
func spell(t types.Type) string {
	signature, ok := t.(*types.Signature)
	if !ok {
		return types.TypeString(t, (*types.Package).Name)
	}
	list := func(tuple *types.Tuple, variadic bool) string {
		var items []string
		for v := range tuple.Variables() {
			items = append(items, spell(v.Type()))
		}
		if last := len(items) - 1; variadic {
			items[last] = "..." + strings.TrimPrefix(items[last], "[]")
		}
		return "(" + strings.Join(items, ", ") + ")"
	}
	return "func" + list(signature.Params(), signature.Variadic()) + strings.TrimSuffix(" "+list(signature.Results(), false), " ()")
}
