// Package embeddings is OpenAI's embeddings API.
package embeddings

import (
	"github.com/sluice-proxy/sluice/internal/dialect"
	"github.com/sluice-proxy/sluice/internal/dialect/chat"
)

// Dialect describes the API.
var Dialect = &dialect.Dialect{
	Name: "embeddings", Path: "/v1/embeddings", Family: dialect.OpenAI, Embeds: true, TokenField: "input",
	NewProtocol: chat.Dialect.NewProtocol, Error: chat.Dialect.Error, ErrorEvent: chat.Dialect.ErrorEvent,
}
