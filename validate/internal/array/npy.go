package array

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const (
	npyMagic     = "\x93NUMPY"
	maxNpyHeader = 1 << 16
)

// The entries of the Python dictionary in the header.
var (
	npyType    = regexp.MustCompile(`['"]descr['"]\s*:\s*(?:['"]([^'"]*)['"]|(\[))`)
	npyFortran = regexp.MustCompile(`['"]fortran_order['"]\s*:\s*(True|False)`)
	npyShape   = regexp.MustCompile(`['"]shape['"]\s*:\s*\(([\d\s,L]*)\)`)
	npyScalar  = regexp.MustCompile(`^([<>|=]?)([iufb])(\d)$`)
)

// ReadNpy reads NumPy's format, versions 1 to 3, in either byte order and either order of axes.
func ReadNpy(r io.Reader) (*Array, error) {
	header, err := readNpyHeader(r)
	if err != nil {
		return nil, err
	}
	descr, fortran, shape := npyType.FindStringSubmatch(header), npyFortran.FindStringSubmatch(header), npyShape.FindStringSubmatch(header)
	if descr == nil || fortran == nil || shape == nil {
		return nil, errors.New("its header lacks descr, fortran_order or shape")
	}
	if descr[2] != "" {
		return nil, errors.New("it holds records; save array.view(numpy.uint8) instead")
	}
	a, scalar := &Array{}, npyScalar.FindStringSubmatch(descr[1])
	if scalar != nil {
		a.Type = Type{Class(scalar[2][0]), int(scalar[3][0] - '0')}
	}
	if !slices.Contains(Types, a.Type) {
		return nil, fmt.Errorf("its type %q is not supported; integers, bools and floats of 16 to 64 bits are", descr[1])
	}
	size := a.Type.Size
	for _, word := range strings.FieldsFunc(shape[1], func(r rune) bool { return r < '0' || r > '9' }) {
		n, err := strconv.Atoi(word)
		if err != nil || n > MaxBytes || size*n > MaxBytes {
			return nil, fmt.Errorf("its shape (%s) is over the limit of %d bytes", shape[1], MaxBytes)
		}
		a.Shape, size = append(a.Shape, n), size*n
	}
	if a.Data, err = io.ReadAll(io.LimitReader(r, int64(size))); err != nil {
		return nil, err
	}
	if len(a.Data) < size {
		return nil, fmt.Errorf("it is cut short: its header promises %d bytes of data, and %d follow", size, len(a.Data))
	}
	for i := 0; scalar[1] == ">" && i < a.Len(); i++ {
		slices.Reverse(a.element(i))
	}
	if fortran[1] == "True" {
		return a.fromFortranOrder(), nil
	}
	return a, nil
}

func readNpyHeader(r io.Reader) (string, error) {
	start := make([]byte, len(npyMagic)+2)
	if _, err := io.ReadFull(r, start); err != nil || string(start[:len(npyMagic)]) != npyMagic {
		if strings.HasPrefix(string(start), "PK") {
			return "", errors.New("it is an .npz archive; save each array with numpy.save")
		}
		return "", errors.New("it is not an .npy file")
	}
	major, length := start[len(npyMagic)], make([]byte, 4)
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
	header := make([]byte, binary.LittleEndian.Uint32(length))
	if _, err := io.ReadFull(r, header); err != nil {
		return "", cutShort
	}
	return string(header), nil
}

// fromFortranOrder takes a's data to have the first axis fastest, and returns it with the last fastest.
func (a *Array) fromFortranOrder() *Array {
	result := a.With(make([]byte, len(a.Data)))
	axes := slices.DeleteFunc(slices.Clone(a.Shape), func(n int) bool { return n == 1 })
	for from := range a.Len() {
		to, rest := 0, from
		for _, n := range axes {
			to, rest = to*n+rest%n, rest/n
		}
		copy(result.element(to), a.element(from))
	}
	return result
}

// Npy returns the array in version 1 of NumPy's format.
func (a *Array) Npy() []byte {
	const alignment = 64
	order, shape := '<', ""
	if a.Type.Size == 1 {
		order = '|'
	}
	for _, n := range a.Shape {
		shape += fmt.Sprintf("%d, ", n)
	}
	if shape = strings.TrimSuffix(shape, ", "); len(a.Shape) == 1 {
		shape += ","
	}
	header := fmt.Sprintf("{'descr': '%c%c%d', 'fortran_order': False, 'shape': (%s), }", order, a.Type.Class, a.Type.Size, shape)
	header += strings.Repeat(" ", alignment-1-(len(npyMagic)+4+len(header))%alignment) + "\n"
	start := binary.LittleEndian.AppendUint16([]byte(npyMagic+"\x01\x00"), uint16(len(header)))
	return slices.Concat(start, []byte(header), a.Data)
}
