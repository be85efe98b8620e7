package casefile

import (
	"go/ast"
	"go/constant"
	"go/parser"
	"go/token"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Expressions are the arithmetic that C and Go spell alike, so Go's parser reads them. They are exact.

const maxExpression = 1000 // bytes

// evaluate returns the value of a string that stands where a number, a list or a pointer may.
func (n node) evaluate(text string) *Value {
	if number := parseInteger(text); number != nil {
		return &Value{Number: number}
	}
	if n.scope.find(text) != nil { // it may be a keyword of Go, such as "range"
		return n.lookUp(text)
	}
	if text = n.interpolate(text); len(text) <= maxExpression && !strings.Contains(text, "//") && !strings.Contains(text, "/*") {
		if e, err := parser.ParseExpr(text); err == nil {
			return n.compute(e)
		}
	}
	return n.refuse()
}

func (n node) refuse() *Value {
	n.fail("%s: cannot work out %.80q; an expression has numbers, names, + - * / %% << >>, min, max and ceil_div", n.key, n.value)
	return &Value{Number: int64(1)}
}

// parseInteger returns an int64, a uint64 or nil. TOML's own integers end at 2^63 - 1.
func parseInteger(text string) any {
	base := 10
	if digits, ok := strings.CutPrefix(strings.ToLower(text), "0x"); ok {
		text, base = digits, 16
	}
	text = strings.ReplaceAll(text, "_", "")
	if v, err := strconv.ParseInt(text, base, 64); err == nil {
		return v
	}
	if v, err := strconv.ParseUint(text, base, 64); err == nil {
		return v
	}
	return nil
}

func (n node) compute(e ast.Expr) *Value {
	n.spend(1)
	switch e := e.(type) {
	case *ast.ParenExpr:
		return n.compute(e.X)
	case *ast.Ident:
		return n.lookUp(e.Name)
	case *ast.BasicLit:
		if e.Kind == token.INT || e.Kind == token.FLOAT {
			return n.fromConstant(constant.MakeFromLiteral(e.Value, e.Kind, 0))
		}
	case *ast.IndexExpr:
		list, index := n.compute(e.X).List, n.compute(e.Index).Number
		if at, ok := index.(int64); ok && at >= 0 && at < int64(len(list)) {
			return list[at]
		}
		n.fail("%s: there is no element [%v] in a list of %d", n.key, index, len(list))
	case *ast.UnaryExpr:
		if e.Op == token.SUB || e.Op == token.ADD {
			return n.fromConstant(constant.UnaryOp(e.Op, n.toConstant(n.compute(e.X)), 0))
		}
	case *ast.BinaryExpr:
		return n.computeBinary(e)
	case *ast.CallExpr:
		if name, ok := e.Fun.(*ast.Ident); ok && len(e.Args) == 2 {
			return n.call(name.Name, n.compute(e.Args[0]), n.compute(e.Args[1]))
		}
	}
	return n.refuse()
}

func isShift(op token.Token) bool { return op == token.SHL || op == token.SHR }

func (n node) computeBinary(e *ast.BinaryExpr) *Value {
	for _, operand := range []ast.Expr{e.X, e.Y} { // C and Go rank shifts differently
		if inner, ok := operand.(*ast.BinaryExpr); ok && isShift(inner.Op) != isShift(e.Op) {
			n.fail("%s: put parentheses between %s and %s in %q", n.key, inner.Op, e.Op, n.value)
		}
	}
	x, y := n.compute(e.X), n.compute(e.Y)
	if x.Buffer != nil && (e.Op == token.ADD || e.Op == token.SUB) {
		offset := n.operate(e.Op, &Value{Number: int64(x.Offset)}, y)
		n.value = offset.Number
		return &Value{Buffer: x.Buffer, Offset: n.integer(math.MinInt32, math.MaxInt32)}
	}
	return n.operate(e.Op, x, y)
}

func (n node) operate(op token.Token, left, right *Value) *Value {
	x, y := n.toConstant(left), n.toConstant(right)
	whole := x.Kind() == constant.Int && y.Kind() == constant.Int
	switch count, isCount := right.Number.(int64); {
	case (op == token.QUO || op == token.REM) && constant.Sign(y) == 0:
		n.fail("%s: %q divides by zero", n.key, n.value)
	case whole && isShift(op) && isCount && count >= 0 && count <= 64:
		return n.fromConstant(constant.Shift(x, op, uint(count)))
	case whole && op == token.QUO:
		return n.fromConstant(constant.BinaryOp(x, token.QUO_ASSIGN, y)) // that one truncates
	case whole && op == token.REM, slices.Contains([]token.Token{token.ADD, token.SUB, token.MUL, token.QUO}, op):
		return n.fromConstant(constant.BinaryOp(x, op, y))
	}
	return n.refuse()
}

func (n node) call(function string, x, y *Value) *Value {
	switch function {
	case "min", "max":
		if constant.Compare(n.toConstant(x), token.LSS, n.toConstant(y)) == (function == "min") {
			return x
		}
		return y
	case "ceil_div":
		quotient := n.operate(token.QUO, x, y)
		if constant.Sign(n.toConstant(n.operate(token.REM, x, y))) == constant.Sign(n.toConstant(y)) {
			return n.operate(token.ADD, quotient, &Value{Number: int64(1)})
		}
		return quotient
	}
	return n.refuse()
}

func (n node) toConstant(v *Value) constant.Value {
	switch x := v.Number.(type) {
	case int64:
		return constant.MakeInt64(x)
	case uint64:
		return constant.MakeUint64(x)
	case float64:
		if c := constant.MakeFloat64(x); c.Kind() != constant.Unknown {
			return c
		}
	}
	n.fail("%s: %q does arithmetic on what is not a finite number", n.key, n.value)
	return constant.MakeInt64(1)
}

func (n node) fromConstant(c constant.Value) *Value {
	if c.Kind() == constant.Int {
		if v, exact := constant.Int64Val(c); exact {
			return &Value{Number: v}
		}
		if v, exact := constant.Uint64Val(c); exact {
			return &Value{Number: v}
		}
	} else if v, _ := constant.Float64Val(c); c.Kind() == constant.Float && !math.IsInf(v, 0) {
		return &Value{Number: v}
	}
	n.fail("%s: %q does not fit in 64 bits", n.key, n.value)
	return &Value{Number: int64(1)}
}
