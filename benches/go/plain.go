package main

import (
	"encoding/json"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
	"k8s.io/apimachinery/pkg/api/resource"
	apiservercel "k8s.io/apiserver/pkg/cel"
	"k8s.io/apiserver/pkg/cel/library"
)

// plain gives a value the JSON form that `kcel eval --output=json` prints.
func plain(value ref.Val) any {
	switch v := value.(type) {
	case *types.Err:
		// An optional can hold an error, which has no JSON form.
		return unprintable{v}
	case types.Null:
		return nil
	case types.Bool, types.Int, types.Uint, types.String, types.Bytes:
		return v.Value()
	case types.Double:
		if math.IsNaN(float64(v)) || math.IsInf(float64(v), 0) {
			return text(v)
		}
		digits := strconv.FormatFloat(float64(v), 'g', -1, 64)
		if !strings.ContainsAny(digits, ".e") {
			digits += ".0"
		}
		return json.Number(digits)
	case *types.Optional:
		if !v.HasValue() {
			return nil
		}
		return plain(v.GetValue())
	case traits.Mapper:
		entries := map[string]any{}
		for keys := v.Iterator(); keys.HasNext() == types.True; {
			key := keys.Next()
			entries[text(key)] = plain(v.Get(key))
		}
		return entries
	case traits.Lister:
		items := []any{}
		for each := v.Iterator(); each.HasNext() == types.True; {
			items = append(items, plain(each.Next()))
		}
		return items
	}
	return text(value)
}

type unprintable struct{ cause error }

func (u unprintable) MarshalJSON() ([]byte, error) {
	return nil, u.cause
}

// text is what string() gives where that exists, and otherwise the text that builds the value.
func text(value ref.Val) string {
	switch v := value.(type) {
	case ref.Type:
		return v.TypeName()
	case apiservercel.Format:
		for name, format := range library.ConstantFormats {
			if format.Name == v.Name {
				return name
			}
		}
	case apiservercel.Quantity:
		// Adding drops the text that it was parsed from, and so gives the canonical one.
		canonical := v.DeepCopy()
		canonical.Add(resource.Quantity{})
		return canonical.String()
	case apiservercel.URL, apiservercel.Semver, apiservercel.IP, apiservercel.CIDR:
		return fmt.Sprint(v)
	}
	if converted, ok := value.ConvertToType(types.StringType).(types.String); ok {
		return string(converted)
	}
	return fmt.Sprint(value.Value())
}
