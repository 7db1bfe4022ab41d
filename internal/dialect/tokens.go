package dialect

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"sync"

	"github.com/pkoukk/tiktoken-go-loader/assets"

	"github.com/sluice-proxy/sluice/internal/jsonscan"
)

// cl100kModels are the models whose token arrays can be read.
var cl100kModels = []string{"text-embedding-3-", "text-embedding-ada-002", "gpt-3.5-turbo-instruct", "davinci-002", "babbage-002"}

// cl100k holds each token's text by its number. It is large, so it is read on first use.
var cl100k = sync.OnceValues(func() ([]string, error) {
	file, err := assets.Assets.ReadFile("cl100k_base.tiktoken")
	if err != nil {
		return nil, err
	}
	var tokens []string
	for line := range bytes.Lines(file) { // the text in base64, a space and the number, which counts up from 0
		encoded, _, _ := bytes.Cut(line, []byte(" "))
		token, err := base64.StdEncoding.AppendDecode(nil, encoded)
		if err != nil {
			return nil, err
		}
		tokens = append(tokens, string(token))
	}
	return tokens, nil
})

var errTokensElsewhere = errors.New("the request holds token arrays that sluice cannot read on this route or for this model; send text instead")

func holdsTokens(input jsonscan.Value) bool {
	if input.Kind() != jsonscan.Array {
		return false
	}
	for element := range input.All() {
		if element.Kind() == jsonscan.Array {
			element = element.First()
		}
		if element.Kind() == jsonscan.Number && !isFraction(element) {
			return true
		}
	}
	return false
}

// isFraction tells a vector's numbers from tokens. Some servers read 7.0 as the token 7.
func isFraction(number jsonscan.Value) bool {
	f, _ := strconv.ParseFloat(number.Raw(), 64) // the scanner has checked it
	return f != math.Trunc(f)
}

// decodeTokens returns the edit that turns an input of token arrays into text.
func decodeTokens(root jsonscan.Value, field string) (edit jsonscan.Edit, ok bool, err error) {
	input := root.Get(field)
	if field == "" || !holdsTokens(input) {
		return edit, false, nil
	}
	model, known := root.Get("model").Str(), false
	for _, family := range cl100kModels {
		known = known || strings.HasPrefix(model[strings.LastIndexByte(model, '/')+1:], family)
	}
	if !known {
		return edit, false, fmt.Errorf("%q holds token arrays, and sluice does not know this model's tokenizer, so it cannot scan them; "+
			"send text instead (in LangChain: OpenAIEmbeddings(check_embedding_ctx_length=False))", input.Key())
	}
	if input.First().Kind() == jsonscan.Number {
		text, err := tokensToJSON(input)
		return input.Replace(text), true, err
	}
	var texts []string
	for tokens := range input.All() {
		text, err := tokensToJSON(tokens)
		if err != nil {
			return edit, false, err
		}
		texts = append(texts, text)
	}
	return input.Replace("[" + strings.Join(texts, ",") + "]"), true, nil
}

func tokensToJSON(array jsonscan.Value) (string, error) {
	errBad := errors.New("the input holds something that is no token of this model; send text, or arrays of tokens only")
	if array.Kind() != jsonscan.Array {
		return "", errBad
	}
	vocabulary, err := cl100k()
	if err != nil {
		return "", err
	}
	var text strings.Builder
	for token := range array.All() {
		n := token.Int()
		if token.Kind() != jsonscan.Number || n < 0 || n >= len(vocabulary) {
			return "", errBad
		}
		text.WriteString(vocabulary[n])
	}
	return jsonscan.Quote(text.String()), nil
}
