package array

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"golang.org/x/text/encoding/charmap"
)

// NpyMagic starts every .npy file.
const NpyMagic = "\x93NUMPY"

const (
	maxNpyHeader = 1 << 20
	// maxNpyBytes admits a reference of doubles for the largest buffer of bytes.
	maxNpyBytes = 8 * MaxBytes
)

// npyHeader describes the data that follows it.
type npyHeader struct {
	storedElement
	shape   []int
	fortran bool
}

// ReadNpy reads NumPy's format, versions 1 to 3, in either byte order and either order of axes. It calls open for the
// header, and again each time that the contents are needed.
func ReadNpy(open func() (io.ReadCloser, error)) (Source, error) {
	read := func(rest func(npyHeader, io.Reader) error) error {
		file, err := open()
		if err != nil {
			return err
		}
		defer file.Close()
		h, err := readNpyHeader(file)
		if err != nil {
			return err
		}
		return rest(h, file)
	}
	var s Source
	s.Runs = func(visit func(int, []byte)) error {
		return read(func(h npyHeader, data io.Reader) error {
			if !h.Equal(s.Element) || !slices.Equal(h.shape, s.Shape) {
				return errors.New("it has changed during the run")
			}
			return h.readData(data, s.Count(), visit)
		})
	}
	err := read(func(h npyHeader, _ io.Reader) error {
		s.Element, s.Shape = h.Element, h.shape
		return nil
	})
	return s, err
}

func readNpyHeader(r io.Reader) (h npyHeader, err error) {
	text, err := readNpyText(r)
	if err != nil {
		return h, err
	}
	literal, err := parseLiteral(text)
	if err != nil {
		return h, err
	}
	entries := map[string]any{}
	for list, _ := literal.([]any); len(list) >= 2; list = list[2:] {
		entries[fmt.Sprint(list[0])] = list[1]
	}
	var ok bool
	if h.fortran, ok = entries["fortran_order"].(bool); !ok || entries["descr"] == nil || entries["shape"] == nil {
		return h, errors.New("its header lacks descr, fortran_order or shape")
	}
	if h.storedElement, err = parseDescr(entries["descr"]); err != nil {
		return h, err
	}
	if h.shape, _, ok = parseShape(entries["shape"], maxNpyBytes/h.Size); !ok {
		return h, fmt.Errorf("its shape %v is malformed or over the limit of %d bytes", entries["shape"], maxNpyBytes)
	}
	return h, nil
}

func readNpyText(r io.Reader) (string, error) {
	start := make([]byte, len(NpyMagic)+2)
	if _, err := io.ReadFull(r, start); err != nil || string(start[:len(NpyMagic)]) != NpyMagic {
		if string(start) == "version " {
			return "", errors.New("it is a Git LFS pointer; `git lfs pull` fetches the data")
		}
		return "", errors.New("it is not an .npy file")
	}
	major, length := start[len(NpyMagic)], make([]byte, 4)
	if major < 1 || major > 3 {
		return "", fmt.Errorf("it is in version %d of the .npy format; 1 to 3 are supported", major)
	}
	cutShort := errors.New("it is cut short in its header")
	if _, err := io.ReadFull(r, length[:min(2*major, 4)]); err != nil {
		return "", cutShort
	}
	if binary.LittleEndian.Uint32(length) > maxNpyHeader {
		return "", fmt.Errorf("its header is over the limit of %d bytes", maxNpyHeader)
	}
	text := make([]byte, binary.LittleEndian.Uint32(length))
	if _, err := io.ReadFull(r, text); err != nil {
		return "", cutShort
	}
	if major < 3 {
		return charmap.ISO8859_1.NewDecoder().String(string(text))
	}
	return string(text), nil
}

func (h npyHeader) readData(r io.Reader, count int, visit func(int, []byte)) error {
	if axes := slices.DeleteFunc(slices.Clone(h.shape), func(n int) bool { return n == 1 }); h.fortran && len(axes) > 1 {
		visit = h.fromFortranOrder(axes, visit)
	}
	err := h.inRuns(count, func(first int, run []byte) error {
		n, err := io.ReadFull(r, run)
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			return fmt.Errorf("it is cut short: its header promises %d bytes of data, and %d follow", count*h.Size, first*h.Size+n)
		}
		for _, f := range h.bigEndian {
			for at := f.Offset; at < len(run); at += h.Size {
				slices.Reverse(run[at:][:f.Type.Size])
			}
		}
		return err
	}, visit)
	if err != nil {
		return err
	}
	_, err = io.Copy(io.Discard, io.LimitReader(r, 1)) // an archive checks its sum at the end
	return err
}

// fromFortranOrder takes runs with the first axis fastest, and visits each element at its place with the last fastest.
func (e Element) fromFortranOrder(axes []int, visit func(int, []byte)) func(int, []byte) {
	return func(from int, run []byte) {
		for element := range slices.Chunk(run, e.Size) {
			to, rest := 0, from
			for _, n := range axes {
				to, rest = to*n+rest%n, rest/n
			}
			visit(to, element)
			from++
		}
	}
}

// WriteNpy writes the array in NumPy's format, with the given shape.
func (a Array) WriteNpy(w io.Writer, shape []int) error {
	const alignment = 64
	var sizes string
	for _, n := range shape {
		sizes += fmt.Sprintf("%d, ", n)
	}
	if sizes = strings.TrimSuffix(sizes, ", "); len(shape) == 1 {
		sizes += ","
	}
	text := fmt.Sprintf("{'descr': %s, 'fortran_order': False, 'shape': (%s), }", a.descr(), sizes)
	start, lengthBytes := NpyMagic+"\x01\x00", 2
	if len(text)+alignment > math.MaxUint16 {
		start, lengthBytes = NpyMagic+"\x02\x00", 4
	}
	text += strings.Repeat(" ", alignment-1-(len(start)+lengthBytes+len(text))%alignment) + "\n"
	length := binary.LittleEndian.AppendUint32(nil, uint32(len(text)))[:lengthBytes]
	if _, err := io.WriteString(w, start+string(length)+text); err != nil {
		return err
	}
	_, err := w.Write(a.Data)
	return err
}
