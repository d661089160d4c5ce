// Reads one file of Go a line, and writes the text of its only constant.
package main

import (
	"encoding/json"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"strconv"
)

func main() {
	input, output := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)
	for input.More() {
		var file string
		if err := input.Decode(&file); err != nil {
			panic(err)
		}
		if err := output.Encode(textOf(file)); err != nil {
			panic(err)
		}
	}
}

func textOf(file string) *string {
	tree, err := parser.ParseFile(token.NewFileSet(), "a.go", file, 0)
	if err != nil {
		return nil
	}
	values := tree.Decls[0].(*ast.GenDecl).Specs[0].(*ast.ValueSpec).Values
	literal, isLiteral := values[0].(*ast.BasicLit)
	if !isLiteral || len(values) > 1 {
		return nil
	}
	text, err := strconv.Unquote(literal.Value)
	if err != nil {
		return nil
	}
	return &text
}
