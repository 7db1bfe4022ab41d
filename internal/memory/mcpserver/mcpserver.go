// Package mcpserver offers one space of memory as MCP tools. Their results usually go on to
// a cloud model, so they serve the clean track only, with markers for its values.
package mcpserver

import (
	"context"
	"fmt"
	"strings"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sluice-proxy/sluice/internal/memory"
	"github.com/sluice-proxy/sluice/redact"
)

type (
	searchInput struct {
		Query string `json:"query" jsonschema:"a question or some words"`
		Limit int    `json:"limit,omitempty" jsonschema:"the most records to return; 10 by default"`
	}
	timelineInput struct {
		Before string `json:"before,omitempty" jsonschema:"a day such as 2027-01-31, a time or a record's id"`
		Limit  int    `json:"limit,omitempty" jsonschema:"the most records to return; 10 by default"`
	}
	idInput struct {
		ID string `json:"id" jsonschema:"the record's id"`
	}
	addInput struct {
		Text string `json:"text" jsonschema:"what to remember"`
	}
	importInput struct {
		Records []memory.Entry `json:"records" jsonschema:"the records, oldest first"`
	}
)

// schemas spares each HTTP request the work of deriving them.
var schemas = sync.OnceValue(mcp.NewSchemaCache)

// New returns the server of a space. newVault makes the markers.
func New(space *memory.Space, newVault func() *redact.Vault) *mcp.Server {
	const defaultLimit = 10
	server, view := mcp.NewServer(&mcp.Implementation{Name: "sluice-memory", Version: "1"}, &mcp.ServerOptions{SchemaCache: schemas()}), space.Clean()
	limit := func(given int) int {
		if given == 0 {
			return defaultLimit
		}
		return given
	}
	quote := func(ctx context.Context, records ...memory.Record) string {
		var quotes []memory.Quote
		for _, r := range records {
			r = view.Shown(ctx, r, newVault())
			quotes = append(quotes, memory.QuoteOf(r, r.ID, r.Text))
		}
		if len(quotes) == 0 {
			return "Nothing was found."
		}
		return memory.Quotation(quotes)
	}
	add := func(ctx context.Context, entries ...memory.Entry) (ids string, err error) {
		records := make([]memory.Record, len(entries))
		for i, entry := range entries {
			if records[i], err = entry.Record(); err != nil {
				return "", fmt.Errorf("record %d: %w", i+1, err)
			}
			ids += " " + records[i].ID
		}
		_, err = space.Add(ctx, records) // its count would tell which ids the private records have
		return "Stored:" + ids, err
	}

	offer(server, "search", "Find what the user said in earlier conversations, best match first.", true, func(ctx context.Context, in searchInput) (string, error) {
		hits, err := view.Search(ctx, in.Query, limit(in.Limit))
		records := make([]memory.Record, len(hits))
		for i, hit := range hits {
			records[i] = hit.Record
		}
		return quote(ctx, records...), err
	})
	offer(server, "timeline", "List the latest records of memory, newest first.", true, func(ctx context.Context, in timelineInput) (string, error) {
		records, err := view.Timeline(ctx, in.Before, limit(in.Limit))
		return quote(ctx, records...), err
	})
	offer(server, "get", "Read one record of memory.", true, func(ctx context.Context, in idInput) (string, error) {
		r, err := view.Get(ctx, in.ID)
		return quote(ctx, r), err
	})
	offer(server, "export", "Read the whole memory as Markdown.", true, func(ctx context.Context, _ struct{}) (string, error) {
		var file strings.Builder
		err := view.Export(ctx, &file, newVault())
		return file.String(), err
	})
	offer(server, "add", "Remember a text for later conversations.", false, func(ctx context.Context, in addInput) (string, error) {
		return add(ctx, memory.Entry{Text: in.Text})
	})
	offer(server, "import", "Remember several texts, each with an optional id, time and session.", false, func(ctx context.Context, in importInput) (string, error) {
		return add(ctx, in.Records...)
	})
	offer(server, "forget", "Erase a record, and all that was derived from it.", false, func(ctx context.Context, in idInput) (string, error) {
		_, err := view.Get(ctx, in.ID)
		if err == nil {
			_, err = space.Forget(ctx, func(r memory.Record) bool { return r.ID == in.ID })
		}
		return "Forgotten.", err
	})
	return server
}

func offer[In any](server *mcp.Server, name, description string, readOnly bool, run func(context.Context, In) (string, error)) {
	tool := &mcp.Tool{Name: name, Description: description, Annotations: &mcp.ToolAnnotations{ReadOnlyHint: readOnly}}
	mcp.AddTool(server, tool, func(ctx context.Context, _ *mcp.CallToolRequest, in In) (*mcp.CallToolResult, any, error) {
		text, err := run(ctx, in)
		if err != nil {
			return nil, nil, err
		}
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}}, nil, nil
	})
}
