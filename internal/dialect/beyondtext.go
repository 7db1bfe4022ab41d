package dialect

import "strings"

// What a provider can make of a request's text, other than text that comes back.
const (
	Speech        = "speech"
	Image         = "image"
	Video         = "video"
	ProviderTools = "provider-tools"
)

// providerTools are the starts of the types of tools that a provider runs itself. Others, such as
// bash_20250124 and local_shell, have a type too but run on the client.
var providerTools = [...]string{"web_search", "web_fetch", "x_search", "browser_search", "file_search", "code_interpreter", "code_execution", "mcp"}

// BeyondText lists what the request lets its provider do that sluice never sees as text. It may repeat itself.
func (r *Request) BeyondText() (uses []string) {
	if r.Dialect.Makes != "" {
		uses = append(uses, r.Dialect.Makes)
	}
	if r.Dialect.Generates && r.Root.Get("audio").Exists() {
		uses = append(uses, Speech)
	}
	for modality := range r.Root.Get("modalities").All() {
		if modality.Str() == "image" {
			uses = append(uses, Image)
		}
	}
	if r.Root.Get("web_search_options").Exists() || r.Root.Get("mcp_servers").First().Exists() {
		uses = append(uses, ProviderTools)
	}
	for _, tool := range r.Definitions {
		kind := tool.Value.Get("type").Str()
		if kind == "image_generation" {
			uses = append(uses, Image)
		}
		isHosted := kind == "shell" && strings.HasPrefix(tool.Value.Get("environment").Get("type").Str(), "container")
		for _, start := range providerTools {
			isHosted = isHosted || strings.HasPrefix(kind, start)
		}
		if isHosted {
			uses = append(uses, ProviderTools)
		}
	}
	return uses
}
