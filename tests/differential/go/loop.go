package main

// A model of the loop-go host: the part of its data that the random templates read.

import (
	"encoding/json"
	"slices"
	"strings"
	"text/template"
	"time"
)

type root struct {
	Project string
	Attempt int
	Item    *item
	PR      *struct {
		Number     int
		URL, Title string
	}
	ReviewComments []struct {
		ID                  int64
		Author, Path        string
		Line                int
		Body, DiffHunk, URL string
	}
	Conflicts []string
	Previous  *previous
}

type item struct {
	Title, Body, Every string
	Labels             []string
	Created            time.Time
	Closed             bool
	Extra              map[string]string
	Comments           []struct {
		Author, Body string
		Created      time.Time
		URL          string
	}
}

type previous struct {
	RunID, Phase, Outcome string
	Started               time.Time
	PRURL, Summary, Error string
}

func loopData(text []byte) (data root) {
	must(json.Unmarshal(text, &data))
	return data
}

func (i *item) HasLabel(name string) bool {
	return slices.ContainsFunc(i.Labels, func(label string) bool { return strings.EqualFold(label, name) })
}

func (i *item) Recurring() bool { return i.Every != "" }

func (p *previous) Result() string {
	switch {
	case p.Outcome == "merged" && p.PRURL != "":
		return "merged (" + p.PRURL + ")"
	case p.Outcome == "no-changes":
		return "no changes"
	case p.Outcome != "":
		return p.Outcome
	case p.Phase != "done" && p.Error != "":
		return p.Phase + ": " + p.Error
	}
	return p.Phase
}

var loopFunctions = template.FuncMap{
	"quote":  func(text string) string { return prefixLines(strings.TrimSpace(text), "> ") },
	"indent": func(spaces int, text string) string { return prefixLines(text, strings.Repeat(" ", spaces)) },
	"trunc": func(size int, text string) string {
		if len(text) > size {
			return text[:size] + "…"
		}
		return text
	},
	"join": strings.Join,
	"trim": strings.TrimSpace,
	"default": func(fallback, text string) string {
		if text == "" {
			return fallback
		}
		return text
	},
}

func prefixLines(text, prefix string) string {
	return prefix + strings.ReplaceAll(text, "\n", "\n"+prefix)
}
