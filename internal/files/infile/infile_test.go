package infile

import "testing"

func TestDecode(t *testing.T) {
	for name, raw := range map[string]string{
		"clean":     "é\n\nb",
		"CRLF":      "é\r\n\r\nb",
		"CR":        "é\r\rb",
		"mark":      "\xef\xbb\xbfé\n\nb",
		"UTF-16 LE": "\xff\xfe\xe9\x00\r\x00\n\x00\n\x00b\x00",
		"UTF-16 BE": "\xfe\xff\x00\xe9\x00\n\x00\n\x00b",
	} {
		if text, err := Decode([]byte(raw)); err != nil || string(text) != "é\n\nb" {
			t.Errorf("%s gives %q, %v", name, text, err)
		}
	}
	if text, _ := Decode([]byte("// caf\xe9")); string(text) != "// caf\xe9" {
		t.Errorf("a comment in Latin-1 became %q", text)
	}
	for _, raw := range []string{"\x7fELF\x02\x00", "a\x00b\x00", "\xff\xfe\x00\x00a\x00\x00\x00"} {
		if text, err := Decode([]byte(raw)); err == nil {
			t.Errorf("%q was taken for the text %q", raw, text)
		}
	}
}
