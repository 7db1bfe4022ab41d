package governor

import (
	"slices"
	"strings"
	"testing"
)

func TestSelectLabelled(t *testing.T) {
	var tools []string
	var requests [][]string
	for _, line := range labelled(t, "tools.txt", "tools") {
		cells := strings.Split(line, " | ")
		tools, requests = append(tools, cells[0]+" "+cells[1]), append(requests, cells[2:])
	}
	count, all := tokenCounter(), 0
	for _, tool := range tools {
		all += count(tool)
	}
	for _, n := range []int{10, 20} {
		asked, kept, sent := 0.0, 0.0, 0
		for needed, queries := range requests {
			for _, query := range queries {
				chosen := selectTools(query, tools, n)
				if asked++; slices.Contains(chosen, needed) {
					kept++
				}
				for _, i := range chosen {
					sent += count(tools[i])
				}
			}
		}
		t.Logf("%d of %d tools: the needed one kept for %.0f of %.0f requests (%.1f%%), %.1f%% fewer tokens",
			n, len(tools), kept, asked, 100*kept/asked, 100*(1-float64(sent)/asked/float64(all)))
		if kept/asked < 0.8 {
			t.Errorf("n=%d keeps too few", n)
		}
	}
}

func TestSelectTools(t *testing.T) {
	tools := []string{"ping", "createInvoice", "list_queries", "查询天气预报", ""}
	for _, tt := range []struct {
		query string
		n     int
		want  []int
	}{
		{"Creating invoices", 1, []int{1}}, {"a query", 1, []int{2}}, {"今天天气怎么样", 1, []int{3}},
		{"", 2, []int{0, 1}}, {"query", 2, []int{0, 2}}, {"x", 9, []int{0, 1, 2, 3, 4}}, {"x", -1, nil},
	} {
		if got := selectTools(tt.query, tools, tt.n); !slices.Equal(got, tt.want) {
			t.Errorf("%q: got %v, want %v", tt.query, got, tt.want)
		}
	}
}

// selectTools returns the n best tools in rising order.
func selectTools(query string, tools []string, n int) []int {
	order, _ := NewToolIndex(tools).Rank(query)
	return slices.Sorted(slices.Values(order[:min(max(n, 0), len(order))]))
}
