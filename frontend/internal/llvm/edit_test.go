package llvm

import (
	"slices"
	"strings"
	"testing"
)

// hostText has what Parse cannot read, and names in places where they are no symbols.
const hostText = `%"struct.@f" = type { i32 }
@text = constant [3 x i8] c"@f\00", section "data"
@odd = global ptr dso_local_equivalent @f
@alias = alias i32, ptr @text

; not @f
define void @"g h"() personality ptr @personality {
  %a = alloca <vscale x 4 x i32>
  store ptr @f, ptr %a
  %b = invoke i32 @f(i64 7, ptr byval(%"struct.@f") %a)
          to label %ok unwind label %failed, !dbg !1

failed:
  %c = landingpad { ptr, i32 }
          catch ptr @text
}

declare i32 @f(i64, ptr)
!0 = !{ptr @f, !"@f"}
`

func TestOpenReadsOnlyWhatIsAsked(t *testing.T) {
	f := Open([]byte(hostText))
	uses := slices.Collect(f.Uses(f.Lookup("g h")))
	var names []string
	for _, use := range uses {
		names = append(names, use.Name)
	}
	if !slices.Equal(names, []string{"personality", "f", "f", "text"}) {
		t.Fatalf("got the uses %q", names)
	}
	if call := f.Call(uses[2]); call == nil || !call.Args[0].IsInt(7) || call.Args[1].ByVal.Size != 4 || call.Debug != "1" {
		t.Errorf("got the invoke %+v", call)
	}
	if f.Call(uses[0]) != nil || f.Call(uses[1]) != nil || f.Call(uses[3]) != nil {
		t.Error("a use that is no callee has a call")
	}
	if literal, _ := f.Literal(f.Lookup("text")); literal.Name != "@f\x00" {
		t.Errorf("got the literal %q", literal.Name)
	}
	if f.Global(f.Lookup("text")) == nil || f.Global(f.Lookup("odd")) != nil || f.Global(f.Lookup("alias")) != nil {
		t.Error("only @text is a variable that can be read")
	}
	if !f.Lookup("f").External || f.Lookup("g h").External {
		t.Error("only @f is external")
	}
}

func TestRenameLeavesStringsAndComments(t *testing.T) {
	e := Open([]byte(hostText)).Edit()
	e.Rename(map[string]string{"f": `é"`})
	const renamed = `@"\C3\A9\22"`
	want := strings.NewReplacer("equivalent @f", "equivalent "+renamed, "ptr @f", "ptr "+renamed, "i32 @f", "i32 "+renamed).Replace(hostText)
	if got := string(e.Bytes()); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestEditsMayComeInAnyOrder(t *testing.T) {
	m := Parse([]byte("define i32 @f(i32 %x) {\n  %y = add nsw i32 %x, 1 ; why\n  ret i32 %y\n}"))
	e, add, ret := m.Edit(), m.Funcs[0].Entry(), m.Funcs[0].Blocks[0].Terminator()
	e.Replace(ret.OpSpan, "lost with the rest of its instruction")
	e.Replace(ret.Span, "ret i32 %z")
	e.InsertAfter(add, "%%z = freeze i32 %s", m.Text(add.NameSpan))
	e.Replace(add.Args[1].Span, "2")
	e.DeleteKeyword(add.Span, "nsw")
	e.InsertBefore(ret, "fence %s", "acquire")
	e.InsertBefore(ret, "fence %s", "release")
	want := "define i32 @f(i32 %x) {\n  %y = add  i32 %x, 2\n  %z = freeze i32 %y ; why\n  fence acquire\n  fence release\n  ret i32 %z\n}"
	if got := string(e.Bytes()); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}
