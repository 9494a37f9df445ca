package celltext

import (
	"encoding/json"
	"math/big"
	"strings"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/decimal128"
)

// Append is the inverse of Text, and also takes ISO times with a blank or an offset.
// If some or all of the text is not of the builder's type, it appends nulls for that, and reports false.
func Append(to array.Builder, text string) (fits bool) {
	switch b := to.(type) {
	case *array.StringBuilder:
		b.Append(text)
		return true
	case *array.Decimal128Builder:
		return appendDecimal(b, text)
	case *array.StructBuilder:
		return appendObject(b, text)
	case *array.ListBuilder:
		return appendList(b, text)
	}
	before := to.Len()
	err := to.AppendValueFromString(text)
	if to.Len() == before {
		to.AppendNull()
	}
	return err == nil
}

// appendDecimal does without the library's reading, which goes through a float.
func appendDecimal(to *array.Decimal128Builder, text string) (fits bool) {
	scale := int(to.Type().(*arrow.Decimal128Type).Scale)
	whole, fraction, _ := strings.Cut(text, ".")
	scaled, isNumber := new(big.Int).SetString(whole+fraction+strings.Repeat("0", max(scale-len(fraction), 0)), 10)
	if !isNumber || len(fraction) > scale || scaled.BitLen() > 127 {
		to.AppendNull()
		return false
	}
	to.Append(decimal128.FromBigInt(scaled))
	return true
}

func appendObject(to *array.StructBuilder, text string) (fits bool) {
	var members map[string]json.RawMessage
	if json.Unmarshal([]byte(text), &members) != nil {
		to.AppendNull()
		return false
	}
	to.Append(true)
	fits = true
	for i, field := range to.Type().(*arrow.StructType).Fields() {
		fits = appendJSON(to.FieldBuilder(i), members[field.Name]) && fits
	}
	return fits
}

func appendList(to *array.ListBuilder, text string) (fits bool) {
	var elements []json.RawMessage
	if json.Unmarshal([]byte(text), &elements) != nil {
		to.AppendNull()
		return false
	}
	to.Append(true)
	fits = true
	for _, element := range elements {
		fits = appendJSON(to.ValueBuilder(), element) && fits
	}
	return fits
}

func appendJSON(to array.Builder, value json.RawMessage) (fits bool) {
	if len(value) == 0 || string(value) == "null" {
		to.AppendNull()
		return true
	}
	text := string(value)
	if value[0] == '"' {
		_ = json.Unmarshal(value, &text) // it was part of valid JSON
	}
	return Append(to, text)
}
