SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE public.callsieve_counts (
    span integer NOT NULL,
    level text NOT NULL COLLATE pg_catalog."C",
    label text NOT NULL COLLATE pg_catalog."C",
    bucket bigint NOT NULL,
    model text NOT NULL COLLATE pg_catalog."C",
    tool text NOT NULL COLLATE pg_catalog."C",
    code text NOT NULL COLLATE pg_catalog."C",
    path text NOT NULL COLLATE pg_catalog."C",
    latest bigint,
    requests bigint,
    replies bigint,
    answers bigint,
    tokens bigint,
    ms bigint,
    faulty bigint,
    repaired bigint,
    retried bigint,
    exhausted bigint,
    refused bigint,
    repairable bigint,
    "retryTokens" bigint,
    "retryMs" bigint
);
CREATE TABLE public.callsieve_faults (
    "position" bigint NOT NULL,
    number integer NOT NULL,
    at bigint NOT NULL,
    outcome text NOT NULL COLLATE pg_catalog."C",
    code text NOT NULL COLLATE pg_catalog."C",
    tool text NOT NULL COLLATE pg_catalog."C",
    model text NOT NULL COLLATE pg_catalog."C",
    label text NOT NULL COLLATE pg_catalog."C",
    path text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE public.callsieve_requests (
    "position" bigint NOT NULL,
    id text NOT NULL COLLATE pg_catalog."C",
    at bigint NOT NULL,
    summary text NOT NULL,
    event text NOT NULL
);
CREATE TABLE public.callsieve_schemas (
    hash text NOT NULL COLLATE pg_catalog."C",
    "position" bigint NOT NULL,
    schema text NOT NULL
);
CREATE TABLE public.callsieve_store (
    version integer NOT NULL,
    "position" bigint NOT NULL
);
CREATE TABLE public.callsieve_writers (
    writer text NOT NULL COLLATE pg_catalog."C",
    batch bigint NOT NULL,
    at bigint NOT NULL
);
INSERT INTO public.callsieve_counts VALUES
	(60000, 'request', 'checkout', 1798905780000, 'small', '', '', '', 0, 7, 6, 1, 1080, 164, 4, 0, 3, 1, 0, 3, 360, 35),
	(60000, 'request', '', 1798905780000, 'small', '', '', '', 0, 7, 6, 1, 1080, 164, 4, 0, 3, 1, 0, 3, 360, 35),
	(900000, 'request', 'checkout', 1798905600000, 'small', '', '', '', 0, 7, 6, 1, 1080, 164, 4, 0, 3, 1, 0, 3, 360, 35),
	(900000, 'request', '', 1798905600000, 'small', '', '', '', 0, 7, 6, 1, 1080, 164, 4, 0, 3, 1, 0, 3, 360, 35),
	(7200000, 'request', 'checkout', 1798905600000, 'small', '', '', '', 0, 7, 6, 1, 1080, 164, 4, 0, 3, 1, 0, 3, 360, 35),
	(7200000, 'request', '', 1798905600000, 'small', '', '', '', 0, 7, 6, 1, 1080, 164, 4, 0, 3, 1, 0, 3, 360, 35),
	(86400000, 'request', 'checkout', 1798848000000, 'small', '', '', '', 0, 7, 6, 1, 1080, 164, 4, 0, 3, 1, 0, 3, 360, 35),
	(86400000, 'request', '', 1798848000000, 'small', '', '', '', 0, 7, 6, 1, 1080, 164, 4, 0, 3, 1, 0, 3, 360, 35),
	(60000, 'tool', 'checkout', 1798905780000, 'small', 'stock_check', '', '', 6206, 4, 4, 0, 720, 118, 3, 0, 2, 1, 0, 3, 240, 25),
	(60000, 'tool', '', 1798905780000, 'small', 'stock_check', '', '', 6206, 4, 4, 0, 720, 118, 3, 0, 2, 1, 0, 3, 240, 25),
	(900000, 'tool', 'checkout', 1798905600000, 'small', 'stock_check', '', '', 6206, 4, 4, 0, 720, 118, 3, 0, 2, 1, 0, 3, 240, 25),
	(900000, 'tool', '', 1798905600000, 'small', 'stock_check', '', '', 6206, 4, 4, 0, 720, 118, 3, 0, 2, 1, 0, 3, 240, 25),
	(7200000, 'tool', 'checkout', 1798905600000, 'small', 'stock_check', '', '', 6206, 4, 4, 0, 720, 118, 3, 0, 2, 1, 0, 3, 240, 25),
	(7200000, 'tool', '', 1798905600000, 'small', 'stock_check', '', '', 6206, 4, 4, 0, 720, 118, 3, 0, 2, 1, 0, 3, 240, 25),
	(86400000, 'tool', 'checkout', 1798848000000, 'small', 'stock_check', '', '', 6206, 4, 4, 0, 720, 118, 3, 0, 2, 1, 0, 3, 240, 25),
	(86400000, 'tool', '', 1798848000000, 'small', 'stock_check', '', '', 6206, 4, 4, 0, 720, 118, 3, 0, 2, 1, 0, 3, 240, 25),
	(60000, 'code', 'checkout', 1798905780000, 'small', '', 'wrong_type', '', 6206, 3, 3, 0, 600, 70, 3, 0, 2, 1, 0, 3, 240, 25),
	(60000, 'code', '', 1798905780000, 'small', '', 'wrong_type', '', 6206, 3, 3, 0, 600, 70, 3, 0, 2, 1, 0, 3, 240, 25),
	(900000, 'code', 'checkout', 1798905600000, 'small', '', 'wrong_type', '', 6206, 3, 3, 0, 600, 70, 3, 0, 2, 1, 0, 3, 240, 25),
	(900000, 'code', '', 1798905600000, 'small', '', 'wrong_type', '', 6206, 3, 3, 0, 600, 70, 3, 0, 2, 1, 0, 3, 240, 25),
	(7200000, 'code', 'checkout', 1798905600000, 'small', '', 'wrong_type', '', 6206, 3, 3, 0, 600, 70, 3, 0, 2, 1, 0, 3, 240, 25),
	(7200000, 'code', '', 1798905600000, 'small', '', 'wrong_type', '', 6206, 3, 3, 0, 600, 70, 3, 0, 2, 1, 0, 3, 240, 25),
	(86400000, 'code', 'checkout', 1798848000000, 'small', '', 'wrong_type', '', 6206, 3, 3, 0, 600, 70, 3, 0, 2, 1, 0, 3, 240, 25),
	(86400000, 'code', '', 1798848000000, 'small', '', 'wrong_type', '', 6206, 3, 3, 0, 600, 70, 3, 0, 2, 1, 0, 3, 240, 25),
	(60000, 'argument', 'checkout', 1798905780000, 'small', 'stock_check', 'wrong_type', '/count', 6206, 3, 3, 0, 600, 70, 3, 0, 2, 1, 0, 3, 240, 25),
	(60000, 'argument', '', 1798905780000, 'small', 'stock_check', 'wrong_type', '/count', 6206, 3, 3, 0, 600, 70, 3, 0, 2, 1, 0, 3, 240, 25),
	(900000, 'argument', 'checkout', 1798905600000, 'small', 'stock_check', 'wrong_type', '/count', 6206, 3, 3, 0, 600, 70, 3, 0, 2, 1, 0, 3, 240, 25),
	(900000, 'argument', '', 1798905600000, 'small', 'stock_check', 'wrong_type', '/count', 6206, 3, 3, 0, 600, 70, 3, 0, 2, 1, 0, 3, 240, 25),
	(7200000, 'argument', 'checkout', 1798905600000, 'small', 'stock_check', 'wrong_type', '/count', 6206, 3, 3, 0, 600, 70, 3, 0, 2, 1, 0, 3, 240, 25),
	(7200000, 'argument', '', 1798905600000, 'small', 'stock_check', 'wrong_type', '/count', 6206, 3, 3, 0, 600, 70, 3, 0, 2, 1, 0, 3, 240, 25),
	(86400000, 'argument', 'checkout', 1798848000000, 'small', 'stock_check', 'wrong_type', '/count', 6206, 3, 3, 0, 600, 70, 3, 0, 2, 1, 0, 3, 240, 25),
	(86400000, 'argument', '', 1798848000000, 'small', 'stock_check', 'wrong_type', '/count', 6206, 3, 3, 0, 600, 70, 3, 0, 2, 1, 0, 3, 240, 25),
	(60000, 'tool_code', 'checkout', 1798905780000, 'small', 'stock_check', 'wrong_type', '', 6206, 3, 3, 0, 600, 70, 3, 0, 2, 1, 0, 3, 240, 25),
	(60000, 'tool_code', '', 1798905780000, 'small', 'stock_check', 'wrong_type', '', 6206, 3, 3, 0, 600, 70, 3, 0, 2, 1, 0, 3, 240, 25),
	(900000, 'tool_code', 'checkout', 1798905600000, 'small', 'stock_check', 'wrong_type', '', 6206, 3, 3, 0, 600, 70, 3, 0, 2, 1, 0, 3, 240, 25),
	(900000, 'tool_code', '', 1798905600000, 'small', 'stock_check', 'wrong_type', '', 6206, 3, 3, 0, 600, 70, 3, 0, 2, 1, 0, 3, 240, 25),
	(7200000, 'tool_code', 'checkout', 1798905600000, 'small', 'stock_check', 'wrong_type', '', 6206, 3, 3, 0, 600, 70, 3, 0, 2, 1, 0, 3, 240, 25),
	(7200000, 'tool_code', '', 1798905600000, 'small', 'stock_check', 'wrong_type', '', 6206, 3, 3, 0, 600, 70, 3, 0, 2, 1, 0, 3, 240, 25),
	(86400000, 'tool_code', 'checkout', 1798848000000, 'small', 'stock_check', 'wrong_type', '', 6206, 3, 3, 0, 600, 70, 3, 0, 2, 1, 0, 3, 240, 25),
	(86400000, 'tool_code', '', 1798848000000, 'small', 'stock_check', 'wrong_type', '', 6206, 3, 3, 0, 600, 70, 3, 0, 2, 1, 0, 3, 240, 25),
	(60000, 'code', 'checkout', 1798905780000, 'small', '', 'unknown_tool', '', 4738, 1, 1, 0, 240, 19, 1, 0, 1, 0, 0, 0, 120, 10),
	(60000, 'code', '', 1798905780000, 'small', '', 'unknown_tool', '', 4738, 1, 1, 0, 240, 19, 1, 0, 1, 0, 0, 0, 120, 10),
	(900000, 'code', 'checkout', 1798905600000, 'small', '', 'unknown_tool', '', 4738, 1, 1, 0, 240, 19, 1, 0, 1, 0, 0, 0, 120, 10),
	(900000, 'code', '', 1798905600000, 'small', '', 'unknown_tool', '', 4738, 1, 1, 0, 240, 19, 1, 0, 1, 0, 0, 0, 120, 10),
	(7200000, 'code', 'checkout', 1798905600000, 'small', '', 'unknown_tool', '', 4738, 1, 1, 0, 240, 19, 1, 0, 1, 0, 0, 0, 120, 10),
	(7200000, 'code', '', 1798905600000, 'small', '', 'unknown_tool', '', 4738, 1, 1, 0, 240, 19, 1, 0, 1, 0, 0, 0, 120, 10),
	(86400000, 'code', 'checkout', 1798848000000, 'small', '', 'unknown_tool', '', 4738, 1, 1, 0, 240, 19, 1, 0, 1, 0, 0, 0, 120, 10),
	(86400000, 'code', '', 1798848000000, 'small', '', 'unknown_tool', '', 4738, 1, 1, 0, 240, 19, 1, 0, 1, 0, 0, 0, 120, 10),
	(60000, 'argument', 'checkout', 1798905780000, 'small', '(undeclared)', 'unknown_tool', '', 4738, 1, 1, 0, 240, 19, 1, 0, 1, 0, 0, 0, 120, 10),
	(60000, 'argument', '', 1798905780000, 'small', '(undeclared)', 'unknown_tool', '', 4738, 1, 1, 0, 240, 19, 1, 0, 1, 0, 0, 0, 120, 10),
	(900000, 'argument', 'checkout', 1798905600000, 'small', '(undeclared)', 'unknown_tool', '', 4738, 1, 1, 0, 240, 19, 1, 0, 1, 0, 0, 0, 120, 10),
	(900000, 'argument', '', 1798905600000, 'small', '(undeclared)', 'unknown_tool', '', 4738, 1, 1, 0, 240, 19, 1, 0, 1, 0, 0, 0, 120, 10),
	(7200000, 'argument', 'checkout', 1798905600000, 'small', '(undeclared)', 'unknown_tool', '', 4738, 1, 1, 0, 240, 19, 1, 0, 1, 0, 0, 0, 120, 10),
	(7200000, 'argument', '', 1798905600000, 'small', '(undeclared)', 'unknown_tool', '', 4738, 1, 1, 0, 240, 19, 1, 0, 1, 0, 0, 0, 120, 10),
	(86400000, 'argument', 'checkout', 1798848000000, 'small', '(undeclared)', 'unknown_tool', '', 4738, 1, 1, 0, 240, 19, 1, 0, 1, 0, 0, 0, 120, 10),
	(86400000, 'argument', '', 1798848000000, 'small', '(undeclared)', 'unknown_tool', '', 4738, 1, 1, 0, 240, 19, 1, 0, 1, 0, 0, 0, 120, 10),
	(60000, 'tool', 'checkout', 1798905780000, 'small', '(undeclared)', '', '', 4738, 1, 1, 0, 240, 19, 1, 0, 1, 0, 0, 0, 120, 10),
	(60000, 'tool', '', 1798905780000, 'small', '(undeclared)', '', '', 4738, 1, 1, 0, 240, 19, 1, 0, 1, 0, 0, 0, 120, 10),
	(900000, 'tool', 'checkout', 1798905600000, 'small', '(undeclared)', '', '', 4738, 1, 1, 0, 240, 19, 1, 0, 1, 0, 0, 0, 120, 10),
	(900000, 'tool', '', 1798905600000, 'small', '(undeclared)', '', '', 4738, 1, 1, 0, 240, 19, 1, 0, 1, 0, 0, 0, 120, 10),
	(7200000, 'tool', 'checkout', 1798905600000, 'small', '(undeclared)', '', '', 4738, 1, 1, 0, 240, 19, 1, 0, 1, 0, 0, 0, 120, 10),
	(7200000, 'tool', '', 1798905600000, 'small', '(undeclared)', '', '', 4738, 1, 1, 0, 240, 19, 1, 0, 1, 0, 0, 0, 120, 10),
	(86400000, 'tool', 'checkout', 1798848000000, 'small', '(undeclared)', '', '', 4738, 1, 1, 0, 240, 19, 1, 0, 1, 0, 0, 0, 120, 10),
	(86400000, 'tool', '', 1798848000000, 'small', '(undeclared)', '', '', 4738, 1, 1, 0, 240, 19, 1, 0, 1, 0, 0, 0, 120, 10),
	(60000, 'tool_code', 'checkout', 1798905780000, 'small', '(undeclared)', 'unknown_tool', '', 4738, 1, 1, 0, 240, 19, 1, 0, 1, 0, 0, 0, 120, 10),
	(60000, 'tool_code', '', 1798905780000, 'small', '(undeclared)', 'unknown_tool', '', 4738, 1, 1, 0, 240, 19, 1, 0, 1, 0, 0, 0, 120, 10),
	(900000, 'tool_code', 'checkout', 1798905600000, 'small', '(undeclared)', 'unknown_tool', '', 4738, 1, 1, 0, 240, 19, 1, 0, 1, 0, 0, 0, 120, 10),
	(900000, 'tool_code', '', 1798905600000, 'small', '(undeclared)', 'unknown_tool', '', 4738, 1, 1, 0, 240, 19, 1, 0, 1, 0, 0, 0, 120, 10),
	(7200000, 'tool_code', 'checkout', 1798905600000, 'small', '(undeclared)', 'unknown_tool', '', 4738, 1, 1, 0, 240, 19, 1, 0, 1, 0, 0, 0, 120, 10),
	(7200000, 'tool_code', '', 1798905600000, 'small', '(undeclared)', 'unknown_tool', '', 4738, 1, 1, 0, 240, 19, 1, 0, 1, 0, 0, 0, 120, 10),
	(86400000, 'tool_code', 'checkout', 1798848000000, 'small', '(undeclared)', 'unknown_tool', '', 4738, 1, 1, 0, 240, 19, 1, 0, 1, 0, 0, 0, 120, 10),
	(86400000, 'tool_code', '', 1798848000000, 'small', '(undeclared)', 'unknown_tool', '', 4738, 1, 1, 0, 240, 19, 1, 0, 1, 0, 0, 0, 120, 10);
INSERT INTO public.callsieve_faults VALUES
	(1629, 0, 1798905839139, 'retried', 'wrong_type', 'stock_check', 'small', 'checkout', '/count'),
	(3173, 1, 1798905839170, 'retried', 'wrong_type', 'stock_check', 'small', 'checkout', '/count'),
	(4738, 2, 1798905839199, 'retried', 'unknown_tool', 'search', 'small', 'checkout', ''),
	(4738, 3, 1798905839199, 'retried', 'unknown_tool', '(undeclared)', 'small', 'checkout', ''),
	(6206, 4, 1798905839223, 'observed', 'wrong_type', 'stock_check', 'small', 'checkout', '/count');
INSERT INTO public.callsieve_requests VALUES
	(1629, 'cd23b32f-bb16-41cd-a9c6-9fe54d70bf35', 1798905839139, '{"requestId":"cd23b32f-bb16-41cd-a9c6-9fe54d70bf35","at":1798905839139,"model":"small","label":"checkout","outcome":"retried","attempts":2,"ms":41,"faults":[{"code":"wrong_type","tool":"stock_check","path":"/count","message":"/count must be an integer, got the string \"42\""}]}', '{"event":"request_done","requestId":"cd23b32f-bb16-41cd-a9c6-9fe54d70bf35","protocol":"chat","model":"small","stream":false,"label":"checkout","outcome":"retried","startedAt":1798905839098,"ms":41.080523000000085,"attempts":[{"attempt":1,"startedAt":1798905839098,"ms":26.992209000000003,"calls":[{"name":"stock_check","arguments":"{\"sku\":\"A-1\",\"count\":\"42\"}","declared":true,"schema":"aCTBEl_4_pmQukskHXnLKo"}],"faults":[{"code":"wrong_type","tool":"stock_check","path":"/count","message":"/count must be an integer, got the string \"42\"","call":0,"schemaPath":"/properties/count/type"}],"usage":{"input":100,"output":20},"responseId":"r","responseModel":"small","finishReasons":["calls"],"repair":{"applied":false,"steps":["quoted_scalar"],"calls":[{"name":"stock_check","arguments":"{\"sku\":\"A-1\",\"count\":42}","declared":true}]},"feedback":["Error: this call was not run.\n- stock_check: /count must be an integer, got the string \"42\"\nFix this and call the tool again. If no tool fits the request, answer without one."]},{"attempt":2,"startedAt":1798905839126,"ms":13.04830099999981,"calls":[{"name":"stock_check","arguments":"{\"sku\":\"A-1\",\"count\":42}","declared":true}],"faults":[],"usage":{"input":100,"output":20},"responseId":"r","responseModel":"small","finishReasons":["calls"]}],"upstream":"http://127.0.0.1:38829/v1"}'),
	(3173, 'e54cde26-349e-4682-8abe-c2246c1ca1c9', 1798905839170, '{"requestId":"e54cde26-349e-4682-8abe-c2246c1ca1c9","at":1798905839170,"model":"small","label":"checkout","outcome":"retried","attempts":2,"ms":16,"faults":[{"code":"wrong_type","tool":"stock_check","path":"/count","message":"/count must be an integer, got the string \"42\""}]}', '{"event":"request_done","requestId":"e54cde26-349e-4682-8abe-c2246c1ca1c9","protocol":"chat","model":"small","stream":false,"label":"checkout","outcome":"retried","startedAt":1798905839154,"ms":16.251171000000113,"attempts":[{"attempt":1,"startedAt":1798905839154,"ms":8.301128000000062,"calls":[{"name":"stock_check","arguments":"{\"sku\":\"A-1\",\"count\":\"42\"}","declared":true,"schema":"aCTBEl_4_pmQukskHXnLKo"}],"faults":[{"code":"wrong_type","tool":"stock_check","path":"/count","message":"/count must be an integer, got the string \"42\"","call":0,"schemaPath":"/properties/count/type"}],"usage":{"input":100,"output":20},"responseId":"r","responseModel":"small","finishReasons":["calls"],"repair":{"applied":false,"steps":["quoted_scalar"],"calls":[{"name":"stock_check","arguments":"{\"sku\":\"A-1\",\"count\":42}","declared":true}]},"feedback":["Error: this call was not run.\n- stock_check: /count must be an integer, got the string \"42\"\nFix this and call the tool again. If no tool fits the request, answer without one."]},{"attempt":2,"startedAt":1798905839163,"ms":7.510177999999996,"calls":[],"faults":[],"usage":{"input":100,"output":20},"responseId":"r","responseModel":"small","finishReasons":["stop"]}],"upstream":"http://127.0.0.1:38829/v1"}'),
	(4738, 'd25f52cc-062e-4cd5-8084-8c359f4aa34e', 1798905839199, '{"requestId":"d25f52cc-062e-4cd5-8084-8c359f4aa34e","at":1798905839199,"model":"small","label":"checkout","outcome":"retried","attempts":2,"ms":19,"faults":[{"code":"unknown_tool","tool":"search","path":null,"message":"there is no tool named \"search\"; the tools are \"stock_check\"; if none of them fits, answer in plain text","undeclared":true}]}', '{"event":"request_done","requestId":"d25f52cc-062e-4cd5-8084-8c359f4aa34e","protocol":"chat","model":"small","stream":false,"label":"checkout","outcome":"retried","startedAt":1798905839180,"ms":19.32399600000008,"attempts":[{"attempt":1,"startedAt":1798905839180,"ms":8.73475499999995,"calls":[{"name":"search","arguments":"{\"q\":\"café\"}","declared":false}],"faults":[{"code":"unknown_tool","tool":"search","path":null,"message":"there is no tool named \"search\"; the tools are \"stock_check\"; if none of them fits, answer in plain text","call":0}],"usage":{"input":100,"output":20},"responseId":"r","responseModel":"small","finishReasons":["calls"],"feedback":["Error: this call was not run.\n- search: there is no tool named \"search\"; the tools are \"stock_check\"; if none of them fits, answer in plain text\nFix this and call the tool again. If no tool fits the request, answer without one."]},{"attempt":2,"startedAt":1798905839189,"ms":10.201984000000039,"calls":[{"name":"stock_check","arguments":"{\"sku\":\"A-1\",\"count\":42}","declared":true}],"faults":[],"usage":{"input":100,"output":20},"responseId":"r","responseModel":"small","finishReasons":["calls"]}],"upstream":"http://127.0.0.1:38829/v1"}'),
	(6206, 'f53223cb-0aab-4efb-b9a0-6705613699ed', 1798905839223, '{"requestId":"f53223cb-0aab-4efb-b9a0-6705613699ed","at":1798905839223,"model":"small","label":"checkout","outcome":"observed","attempts":2,"ms":13,"faults":[{"code":"wrong_type","tool":"stock_check","path":"/count","message":"/count must be an integer, got the string \"42\""}]}', '{"event":"request_done","requestId":"f53223cb-0aab-4efb-b9a0-6705613699ed","protocol":"chat","model":"small","stream":false,"label":"checkout","outcome":"observed","startedAt":1798905839210,"ms":12.88790199999994,"attempts":[{"attempt":1,"startedAt":1798905839210,"ms":8.431221999999934,"calls":[{"name":"stock_check","arguments":"{\"sku\":\"A-1\",\"count\":\"42\"}","declared":true,"schema":"aCTBEl_4_pmQukskHXnLKo"}],"faults":[{"code":"wrong_type","tool":"stock_check","path":"/count","message":"/count must be an integer, got the string \"42\"","call":0,"schemaPath":"/properties/count/type"}],"usage":{"input":100,"output":20},"responseId":"r","responseModel":"small","finishReasons":["calls"],"repair":{"applied":false,"steps":["quoted_scalar"],"calls":[{"name":"stock_check","arguments":"{\"sku\":\"A-1\",\"count\":42}","declared":true}]},"feedback":["Error: this call was not run.\n- stock_check: /count must be an integer, got the string \"42\"\nFix this and call the tool again. If no tool fits the request, answer without one."]},{"attempt":2,"startedAt":1798905839219,"ms":4.040860000000066,"calls":[],"faults":[],"error":"upstream_400"}],"upstream":"http://127.0.0.1:38829/v1"}');
INSERT INTO public.callsieve_schemas VALUES
	('aCTBEl_4_pmQukskHXnLKo', 6206, '{"type":"object","properties":{"sku":{"type":"string"},"count":{"type":"integer","minimum":1}},"required":["sku","count"]}');
INSERT INTO public.callsieve_store VALUES
	(1, 6206);
INSERT INTO public.callsieve_writers VALUES
	('ec7c50f3-303f-46dc-bf39-9ba6e368287d', 2, 1798905839434);
ALTER TABLE ONLY public.callsieve_counts
    ADD CONSTRAINT callsieve_counts_pkey PRIMARY KEY (span, level, label, bucket, model, tool, code, path);
ALTER TABLE ONLY public.callsieve_faults
    ADD CONSTRAINT callsieve_faults_pkey PRIMARY KEY ("position", number);
ALTER TABLE ONLY public.callsieve_requests
    ADD CONSTRAINT callsieve_requests_pkey PRIMARY KEY ("position");
ALTER TABLE ONLY public.callsieve_schemas
    ADD CONSTRAINT callsieve_schemas_pkey PRIMARY KEY (hash);
ALTER TABLE ONLY public.callsieve_writers
    ADD CONSTRAINT callsieve_writers_pkey PRIMARY KEY (writer);
CREATE INDEX callsieve_requests_at ON public.callsieve_requests USING btree (at);
CREATE INDEX callsieve_requests_id ON public.callsieve_requests USING btree (id);
CREATE INDEX callsieve_schemas_position ON public.callsieve_schemas USING btree ("position");
