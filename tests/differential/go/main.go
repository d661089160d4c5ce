// Answers the cases of harness.rs with text/template and html/template.
package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	html "html/template"
	"io"
	"log"
	"os"
	"slices"
	"strings"
	"text/template"
	"time"
	"unicode/utf8"
)

type testCase struct {
	Engine   string
	Options  map[string]bool
	Template string
	Data     json.RawMessage
}

func main() {
	time.Local = time.FixedZone("UTC", 0)
	cases, answers := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)
	for {
		var next testCase
		err := cases.Decode(&next)
		if err == io.EOF {
			return
		}
		must(err)
		verdict, text := answer(next)
		must(answers.Encode(map[string]string{"verdict": verdict, "text": escapeInvalid(text)}))
	}
}

func answer(c testCase) (verdict, text string) {
	if c.Options["escape"] {
		return answerAsHTML(c)
	}
	engine, isLoop := template.New("main"), strings.Contains(c.Engine, "loop-go")
	var data any
	if isLoop {
		engine.Option("missingkey=zero").Funcs(loopFunctions)
		data = loopData(c.Data)
	} else {
		data = plainData(c.Data)
	}
	if c.Options["strict"] {
		engine.Option("missingkey=error")
	}
	if _, err := engine.Parse(c.Template); err != nil {
		return "refused", err.Error()
	}
	var out strings.Builder
	if err := engine.Execute(&out, data); err != nil {
		return "failed", err.Error()
	}
	if isLoop {
		return "printed", strings.TrimSpace(out.String()) + "\n"
	}
	return "printed", out.String()
}

// answerAsHTML counts a fault in the markup as a refusal, since no data gets past it.
func answerAsHTML(c testCase) (verdict, text string) {
	engine, err := html.New("main").Parse(c.Template)
	if err != nil {
		return "refused", err.Error()
	}
	var out strings.Builder
	err = engine.Execute(&out, plainData(c.Data))
	var fault *html.Error
	if errors.As(err, &fault) {
		return "refused", err.Error()
	}
	if err != nil {
		return "failed", err.Error()
	}
	return "printed", out.String()
}

func plainData(text []byte) any {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	var data any
	must(decoder.Decode(&data))
	return settle(data)
}

// settle makes whole numbers ints, and takes from lists the spare room that `slice` could reach.
func settle(value any) any {
	switch value := value.(type) {
	case json.Number:
		if whole, err := value.Int64(); err == nil {
			return int(whole)
		}
		float, err := value.Float64()
		must(err)
		return float
	case []any:
		for at, item := range value {
			value[at] = settle(item)
		}
		return slices.Clip(value)
	case map[string]any:
		for key, item := range value {
			value[key] = settle(item)
		}
	}
	return value
}

// escapeInvalid spells out each byte that is not UTF-8, which JSON could not carry.
func escapeInvalid(text string) string {
	var out strings.Builder
	for text != "" {
		character, size := utf8.DecodeRuneInString(text)
		if character == utf8.RuneError && size == 1 {
			fmt.Fprintf(&out, `\x%02x`, text[0])
		} else {
			out.WriteRune(character)
		}
		text = text[size:]
	}
	return out.String()
}

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
