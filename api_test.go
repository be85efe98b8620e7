package gpu2cpu_test

import (
	"flag"
	"fmt"
	"go/types"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"
)

var update = flag.Bool("update", false, "rewrite testdata/api.txt")

// promised is what other Go modules can rely on. The fields and methods of a type are named one by one.
var promised = map[string][]string{
	"gpu2cpu/driver": {
		"Open", "Toolchain.Close", "Toolchain.NewBuild", "Describe",
		"Build.Load", "Build.Cpuify", "Build.Emit", "Build.Assemble", "Build.Link", "Link.Output", "Link.Inputs", "Link.Shared",
		"Options.SetTarget", "Options.Preprocessor", "Options.Std", "Options.CUDAArch", "Options.FastMath", "Options.NoFMA",
		"Options.Instantiate", "Options.Kernels", "KernelOptions.Method", "KernelOptions.Block", "KernelOptions.Sanitize",
		"KernelOptions.Remarks",
	},
	"gpu2cpu/emit":     {"DefaultEntries", "Header"},
	"gpu2cpu/parallel": {"Analyse", "Module.String", "Parse", "Reconciler", "StrictSpaces", "View.Reconcile", "WidenSpaces"},
	"gpu2cpu/validate": {
		"Run", "Options.Tools", "Options.Build", "Options.Filter", "Options.Jobs", "Options.Timeout",
		"Report.Results", "Report.OK", "Report.Summary", "Report.JSON", "Report.JUnit", "Result.OK", "Result.String",
	},
}

// TestPromisedAPI makes a change to a promised name show in review.
func TestPromisedAPI(t *testing.T) {
	const golden = "testdata/api.txt"
	loaded, err := packages.Load(&packages.Config{Mode: packages.NeedName | packages.NeedTypes}, slices.Collect(maps.Keys(promised))...)
	if err != nil || packages.PrintErrors(loaded) > 0 {
		t.Fatalf("cannot load the packages: %v", err)
	}
	page, err := os.ReadFile("docs/go-api.md")
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, p := range loaded {
		declared := exported(p.Types)
		for _, name := range promised[p.PkgPath] {
			what, ok := declared[name]
			if !ok {
				t.Errorf("%s.%s is promised, and does not exist", p.Name, name)
			}
			if strings.Contains(what, internalMark) {
				t.Errorf("%s.%s needs a type that other modules cannot name: %s", p.Name, name, what)
			}
			if !regexp.MustCompile("`(" + p.Name + `\.)?` + regexp.QuoteMeta(name) + "[`(]").Match(page) {
				t.Errorf("docs/go-api.md does not name %s.%s", p.Name, name)
			}
			got = append(got, fmt.Sprintf("%s.%s %s\n", p.Name, name, what))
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
		t.Errorf("the promised API has changed:\n%sTo accept that: go test . -run PromisedAPI -update", changes)
	}
}

// TestExampleModule runs examples/goapi, which as another module can import nothing internal, and calls what it builds.
func TestExampleModule(t *testing.T) {
	dir := t.TempDir()
	source, err := os.ReadFile("examples/saxpy.cu")
	if err != nil {
		t.Fatal(err)
	}
	run := func(expect string) (string, error) {
		cases := `[[case]]
			kernel = "saxpy"
			grid = 1
			block = 32
			args = { n = 2, a = 2, x = { type = "f32", values = [1, 2] }, y = { type = "f32", values = [10, 20], expect = ` + expect + ` } }`
		for name, text := range map[string][]byte{"saxpy.cu": source, "saxpy.toml": []byte(cases)} {
			if err := os.WriteFile(filepath.Join(dir, name), text, 0o666); err != nil {
				t.Fatal(err)
			}
		}
		output, err := exec.CommandContext(t.Context(), "go", "run", "-C", "examples/goapi", ".", dir+"/saxpy.cu", dir).CombinedOutput()
		return string(output), err
	}
	if output, err := run("[12, 24]"); err != nil || !strings.HasSuffix(output, "1 passed, 0 failed\n") {
		t.Fatalf("%v\n%sIf the dependencies have changed: go -C examples/goapi mod tidy", err, output)
	}
	if output, err := run("[12, 25]"); err == nil || !strings.Contains(output, "got 24, want 25") {
		t.Errorf("with a wrong reference: %v\n%s", err, output)
	}
	if header, _ := os.ReadFile(dir + "/saxpy.h"); !strings.Contains(string(header), "int saxpy_launch(") {
		t.Errorf("the header is\n%s", header)
	}
	output, err := exec.CommandContext(t.Context(), "python3", "examples/python/main.py", dir+"/saxpy.so").CombinedOutput()
	if string(output) != "12 24 36\n" {
		t.Errorf("a call of the library gave %v and\n%s", err, output)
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

// exported describes each exported declaration, field and method, by name. The values of constants are left out.
func exported(p *types.Package) map[string]string {
	declared := map[string]string{}
	add := func(name, kind string, t types.Type) { declared[name] = kind + spell(t) }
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
	return declared
}

const internalMark = "/internal/"

// spell writes a type without the names of parameters, on which no caller depends.
func spell(t types.Type) string {
	signature, ok := t.(*types.Signature)
	if !ok {
		return types.TypeString(t, func(p *types.Package) string {
			if strings.Contains(p.Path(), internalMark) {
				return p.Path()
			}
			return p.Name()
		})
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
