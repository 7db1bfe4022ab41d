// Package e2e tests the built binary with real clients and a real Ollama. Only the cloud is a fake.
//
// A test is skipped when its variable is unset, unless CI is true. .ci/run installs and sets them all.
//
//	SLUICETEST_OLLAMA          the URL of an Ollama that serves smollm2
//	SLUICETEST_OLLAMA_MODELS   its models folder, for an ollama from PATH that the test may kill
//	SLUICETEST_PYTHON          a Python with .ci/requirements.txt
//	SLUICETEST_NODE_MODULES    the node_modules of .ci/package.json
//	SLUICETEST_SPACY_MODEL     the folder of an English spaCy model, for Presidio
package e2e
