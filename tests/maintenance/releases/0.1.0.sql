-- Written by tests/maintenance/every_state.py.
BEGIN TRANSACTION;
CREATE TABLE alert (
    id TEXT NOT NULL PRIMARY KEY,
    kind TEXT NOT NULL CHECK (kind IN ('failed_runs', 'stuck_runs', 'refused_deliveries')),
    app_id TEXT NOT NULL,
    workflow TEXT NOT NULL,
    step TEXT,
    cause TEXT,
    untold INTEGER NOT NULL,
    found_at INTEGER NOT NULL,
    quiet_until INTEGER NOT NULL,
    example_id TEXT NOT NULL,
    example_message TEXT
);
INSERT INTO "alert" VALUES('afd39517dd76e3f56afd5d7856a5f807','failed_runs','shop','pair','second','handler_error',1,1796126420000,0,'01a23179-de00-7e2e-a734-6c2b49b061d5','tab\t line\r\n slash\\ \\N \\. quote''\" nul\u0000 é 🕰');
CREATE TABLE alert_mark (
    name TEXT NOT NULL PRIMARY KEY,
    at INTEGER NOT NULL
);
INSERT INTO "alert_mark" VALUES('read until',1796126410000);
INSERT INTO "alert_mark" VALUES('looked for stuck runs',1796126400001);
CREATE TABLE app (
    id TEXT NOT NULL PRIMARY KEY,
    workspace_id TEXT NOT NULL REFERENCES workspace (id),
    name TEXT NOT NULL,
    name_digest TEXT NOT NULL,
    description TEXT,
    handler_url TEXT,
    api_key_hash TEXT NOT NULL,
    signing_secret TEXT NOT NULL,
    previous_signing_secret TEXT,
    rollover_ends_at INTEGER,
    created_at INTEGER NOT NULL
);
INSERT INTO "app" VALUES('shop','default','shop','8d9001d32c6a703d95921a77115050f3','tab\t line\r\n slash\\ \\N \\. quote''\" nul\u0000 é 🕰','https://handler.example/tasks','3a6ada58ff4c8ebd169d3f8c67175edc6029281bb3304010d0eddcdbb351d2ec','v1.mW2fm9hXAsGSD0C6QMaPbH7PRLV4X98hDTunnG-4YUAUOAcK-jpVnc6XnfvRAEJ7Iro502BD6N3kpIbi.NMCnPWe2KFU0bMxGXOEu0DDQAEURxV8t7qWDw9cfNDnjtxA9S15mqFIPvK-ZlLyRBKkiHXXxg4swZy8nZwiYJEOOBdju-3z3IFTi9gqS','v1.WJDWwV3hiPJkURnrzcB__H4S-XHRp_wXohymoyM9mnJuM7Z-ti7cDQq9ygEmRGZgU5JZLrjdLwItm2Zn.FvEthbNot4C1DDu5YT5WrSYjAmZVAxr-wd188KjvmSuHTv1hbW0ZL2cn3TJ3SGZ6pH9aE07coYBhRzAtgFkq-Q6_Aq4cm-XaHNIst35E',1796212800000,1796126400000);
CREATE TABLE audit_entry (
    id INTEGER NOT NULL PRIMARY KEY,
    app_id TEXT NOT NULL REFERENCES app (id),
    action TEXT NOT NULL,
    actor TEXT NOT NULL,
    reason TEXT,
    subject TEXT,
    at INTEGER NOT NULL
);
INSERT INTO "audit_entry" VALUES(1,'shop','signing_secret.rotate','ops','tab\t line\r\n slash\\ \\N \\. quote''\" nul\u0000 é 🕰',NULL,1796126400000);
INSERT INTO "audit_entry" VALUES(2,'shop','trigger_secret.set','ops',NULL,'HOOK',1796126400000);
CREATE TABLE bulk_chunk (
    job_id INTEGER NOT NULL REFERENCES bulk_job (id) ON DELETE CASCADE,
    number INTEGER NOT NULL,
    run_uuids TEXT NOT NULL,
    PRIMARY KEY (job_id, number)
);
INSERT INTO "bulk_chunk" VALUES(2,0,'["01a23179-de00-75a7-b346-a50f2d200cca"]');
CREATE TABLE bulk_job (
    id INTEGER NOT NULL PRIMARY KEY,
    uuid TEXT NOT NULL,
    app_id TEXT NOT NULL REFERENCES app (id),
    action TEXT NOT NULL,
    status TEXT NOT NULL CHECK (status IN ('running', 'completed', 'failed', 'cancelled')),
    dry_run BOOLEAN NOT NULL,
    per_second REAL,
    due_at REAL NOT NULL,
    total INTEGER NOT NULL,
    done INTEGER NOT NULL,
    failed INTEGER NOT NULL,
    actor TEXT NOT NULL,
    reason TEXT,
    created_at INTEGER NOT NULL,
    ended_at INTEGER,
    stopped_by TEXT,
    stop_reason TEXT
);
INSERT INTO "bulk_job" VALUES(1,'af7bc39b-dd7e-4b2b-ac22-48c02134a5f3','shop','redrive','completed',1,NULL,1796126400000.0,1,1,0,'ops',NULL,1796126400000,1796126400000,NULL,NULL);
INSERT INTO "bulk_job" VALUES(2,'96de29cb-02fd-40bc-b8f6-3bcf13fab006','shop','edit_state','running',0,NULL,1796126400000.0,1,0,0,'ops',NULL,1796126400000,NULL,NULL,NULL);
CREATE TABLE bulk_request (
    job_id INTEGER NOT NULL PRIMARY KEY REFERENCES bulk_job (id) ON DELETE CASCADE,
    caller TEXT NOT NULL,
    arguments TEXT NOT NULL,
    as_sent TEXT NOT NULL
);
INSERT INTO "bulk_request" VALUES(1,'{"kind":"operator_token","actor":"ops","credential":"534125de141542e27a3668e21ce0ad7a4820c1a76d97a5d098b1c7df6eca3f1d","app_id":null,"person_id":null}','{}','{"args":{},"filter":null}');
INSERT INTO "bulk_request" VALUES(2,'{"kind":"operator_token","actor":"ops","credential":"534125de141542e27a3668e21ce0ad7a4820c1a76d97a5d098b1c7df6eca3f1d","app_id":null,"person_id":null}','{"patch":{"edited":true}}','{"args":{"patch":{"edited":true}},"filter":null}');
CREATE TABLE bulk_result (
    job_id INTEGER NOT NULL REFERENCES bulk_job (id) ON DELETE CASCADE,
    number INTEGER NOT NULL,
    run_uuid TEXT NOT NULL,
    at INTEGER NOT NULL,
    will_run TEXT NOT NULL,
    error_code TEXT,
    error_message TEXT,
    PRIMARY KEY (job_id, number)
) WITHOUT ROWID
;
INSERT INTO "bulk_result" VALUES(1,1,'01a23179-de00-7e2e-a734-6c2b49b061d5',1796126400000,'["second"]',NULL,NULL);
CREATE TABLE dedup_window (
    digest TEXT NOT NULL PRIMARY KEY,
    ends_at INTEGER NOT NULL
) WITHOUT ROWID;
INSERT INTO "dedup_window" VALUES('aaa9e6962bef4678dad76b5c042aa10c',1796130000000);
CREATE TABLE deleted_account (
    clerk_id TEXT NOT NULL PRIMARY KEY
);
INSERT INTO "deleted_account" VALUES('user_deleted');
CREATE TABLE delivery_entry (
    id TEXT NOT NULL PRIMARY KEY,
    app_id TEXT NOT NULL,
    workflow TEXT NOT NULL,
    at INTEGER NOT NULL,
    outcome TEXT NOT NULL CHECK (outcome IN (
        'accepted', 'ignored', 'deduplicated', 'rejected', 'forbidden'
    )),
    reason TEXT,
    run_uuid TEXT,
    replay_of TEXT,
    actor TEXT,
    version INTEGER,
    address TEXT,
    headers TEXT,
    body BLOB
);
INSERT INTO "delivery_entry" VALUES('01a23179-de00-7852-88bc-973866572010','shop','hooked',1796126400000,'accepted',NULL,'01a23179-de00-75ff-8cc1-8c3eacf9dd1e',NULL,NULL,1,'/hooks/shop/in','{"user-agent":"Werkzeug/3.1.9","host":"localhost","content-type":"application/json","content-length":"15"}',X'7B226964223A20226561726C79227D');
CREATE TABLE event (
    run_id INTEGER NOT NULL REFERENCES run (id) ON DELETE CASCADE,
    number INTEGER NOT NULL,
    at INTEGER NOT NULL,
    type TEXT NOT NULL,
    step TEXT,
    actor TEXT,
    detail TEXT,
    PRIMARY KEY (run_id, number)
) WITHOUT ROWID;
INSERT INTO "event" VALUES(1,1,1796126400000,'run_started',NULL,'ops','{"version":1}');
INSERT INTO "event" VALUES(1,2,1796126400000,'attempt_started','first',NULL,'{"attempt":1,"queuedMs":0}');
INSERT INTO "event" VALUES(1,3,1796126400000,'step_completed','first',NULL,'{"attempt":1,"stateVersion":1}');
INSERT INTO "event" VALUES(1,4,1796126400000,'attempt_started','second',NULL,'{"attempt":1,"queuedMs":0}');
INSERT INTO "event" VALUES(1,5,1796126400000,'step_completed','second',NULL,'{"attempt":1,"stateVersion":2}');
INSERT INTO "event" VALUES(1,6,1796126400000,'run_completed',NULL,NULL,NULL);
INSERT INTO "event" VALUES(2,1,1796126400000,'run_started',NULL,'ops','{"version":1}');
INSERT INTO "event" VALUES(2,2,1796126400000,'attempt_started','first',NULL,'{"attempt":1,"queuedMs":0}');
INSERT INTO "event" VALUES(2,3,1796126400000,'step_completed','first',NULL,'{"attempt":1}');
INSERT INTO "event" VALUES(2,4,1796126400000,'attempt_started','second',NULL,'{"attempt":1,"queuedMs":0}');
INSERT INTO "event" VALUES(2,5,1796126400000,'step_failed','second',NULL,'{"attempt":1,"error":{"class":"handler_error","message":"tab\t line\r\n slash\\ \\N \\. quote''\" nul\u0000 é 🕰","status":500,"body":"{\"error\": {\"message\": \"tab\\t line\\r\\n slash\\\\ \\\\N \\\\. quote''\\\" nul\\u0000 \\u00e9 \\ud83d\\udd70\", \"retryable\": false}}"}}');
INSERT INTO "event" VALUES(2,6,1796126400000,'run_failed',NULL,NULL,'{"error":{"class":"handler_error","message":"tab\t line\r\n slash\\ \\N \\. quote''\" nul\u0000 é 🕰","step":"second"}}');
INSERT INTO "event" VALUES(3,1,1796126400000,'run_started',NULL,'ops','{"version":1}');
INSERT INTO "event" VALUES(3,2,1796126400000,'step_waiting','never',NULL,'{"reason":"signal","signals":["go"]}');
INSERT INTO "event" VALUES(3,3,1796126400000,'run_cancelled',NULL,'ops','{"reason":"tab\t line\r\n slash\\ \\N \\. quote''\" nul\u0000 é 🕰"}');
INSERT INTO "event" VALUES(4,1,1796126400000,'run_started',NULL,'ops','{"version":1}');
INSERT INTO "event" VALUES(4,2,1796126400000,'attempt_started','flaky',NULL,'{"attempt":1,"queuedMs":0}');
INSERT INTO "event" VALUES(4,3,1796126400000,'attempt_failed','flaky',NULL,'{"attempt":1,"error":{"class":"handler_error","message":"broken","status":500,"body":"{\"error\": {\"message\": \"broken\", \"retryable\": true}}"},"retryAt":"2026-12-01T12:01:04.138Z"}');
INSERT INTO "event" VALUES(5,1,1796126400000,'run_started',NULL,'ops','{"version":1}');
INSERT INTO "event" VALUES(5,2,1796126400000,'attempt_started','later',NULL,'{"attempt":1,"queuedMs":0}');
INSERT INTO "event" VALUES(5,3,1796126400000,'attempt_deferred','later',NULL,'{"attempt":1}');
INSERT INTO "event" VALUES(6,1,1796126400000,'run_started',NULL,'ops','{"version":1}');
INSERT INTO "event" VALUES(6,2,1796126400000,'attempt_started','taken',NULL,'{"attempt":1,"queuedMs":0}');
INSERT INTO "event" VALUES(7,1,1796126400000,'run_started',NULL,'ops','{"version":1}');
INSERT INTO "event" VALUES(8,1,1796126400000,'run_started',NULL,'ops','{"version":1}');
INSERT INTO "event" VALUES(8,2,1796126400000,'step_waiting','nap',NULL,'{"reason":"sleep","until":"2026-12-01T13:00:00.000Z"}');
INSERT INTO "event" VALUES(8,3,1796126400000,'step_skipped','rare',NULL,'{"reason":"''params.x eq 1'' does not hold"}');
INSERT INTO "event" VALUES(9,1,1796126400000,'run_started',NULL,'ops','{"version":1}');
INSERT INTO "event" VALUES(9,2,1796126400000,'step_waiting','one',NULL,'{"reason":"signal","signals":["go"]}');
INSERT INTO "event" VALUES(9,3,1796126400000,'signal_received',NULL,'ops','{"signal":"early"}');
INSERT INTO "event" VALUES(10,1,1796126400000,'run_started',NULL,'ops','{"version":1}');
INSERT INTO "event" VALUES(10,2,1796126400000,'attempt_started','tell',NULL,'{"attempt":1,"queuedMs":0}');
INSERT INTO "event" VALUES(10,3,1796126400000,'attempt_failed','tell',NULL,'{"attempt":1,"error":{"class":"run_not_found","message":"no run of ''hooked'' has the key ''late''"},"retryAt":"2026-12-01T12:00:01.071Z"}');
INSERT INTO "event" VALUES(11,1,1796126400000,'run_started',NULL,'ops','{"version":1}');
INSERT INTO "event" VALUES(12,1,1796126400000,'run_started',NULL,'ops','{"version":1}');
INSERT INTO "event" VALUES(12,2,1796126400000,'attempt_started','scarce',NULL,'{"attempt":1,"queuedMs":0}');
INSERT INTO "event" VALUES(13,1,1796126400000,'run_started',NULL,'ops','{"version":1}');
INSERT INTO "event" VALUES(14,1,1796126400000,'run_started',NULL,'ops','{"version":1}');
INSERT INTO "event" VALUES(14,2,1796126400000,'run_admitted',NULL,NULL,NULL);
INSERT INTO "event" VALUES(14,3,1796126400000,'step_waiting','one',NULL,'{"reason":"signal","signals":["go"]}');
INSERT INTO "event" VALUES(15,1,1796126400000,'run_started',NULL,'ops','{"version":1}');
INSERT INTO "event" VALUES(16,1,1796126400000,'run_started',NULL,'ops','{"version":1}');
INSERT INTO "event" VALUES(16,2,1796126400000,'items_listed','each',NULL,'{"total":3}');
INSERT INTO "event" VALUES(16,3,1796126400000,'attempt_started','each',NULL,'{"attempt":1,"queuedMs":0,"index":0}');
INSERT INTO "event" VALUES(16,4,1796126400000,'step_completed','each',NULL,'{"attempt":1,"index":0}');
INSERT INTO "event" VALUES(16,5,1796126400000,'attempt_started','each',NULL,'{"attempt":1,"queuedMs":0,"index":1}');
INSERT INTO "event" VALUES(17,1,1796126400000,'run_started',NULL,'ops','{"version":1}');
INSERT INTO "event" VALUES(17,2,1796126400000,'step_waiting','sub',NULL,'{"reason":"child","runId":"01a23179-de00-7502-b0a4-aa61edb7c8e6"}');
INSERT INTO "event" VALUES(18,1,1796126400000,'run_started',NULL,'trigger:webhook','{"version":1}');
INSERT INTO "event" VALUES(18,2,1796126400000,'step_waiting','one',NULL,'{"reason":"signal","signals":["go"]}');
INSERT INTO "event" VALUES(19,1,1796126400000,'run_started',NULL,'run:01a23179-de00-7928-88a1-77909af82665','{"version":1}');
INSERT INTO "event" VALUES(19,2,1796126400000,'attempt_started','first',NULL,'{"attempt":1,"queuedMs":0}');
INSERT INTO "event" VALUES(20,1,1796126400000,'run_started',NULL,'ops','{"version":1}');
CREATE TABLE gate (
    lane TEXT NOT NULL PRIMARY KEY,
    opens_at REAL NOT NULL,
    concurrency INTEGER
);
INSERT INTO "gate" VALUES('shop/limited/scarce',1.7961264033333332519e+12,1);
CREATE TABLE hook (
    address_digest TEXT NOT NULL PRIMARY KEY,
    app_id TEXT NOT NULL REFERENCES app (id),
    workflow TEXT NOT NULL,
    version_id INTEGER NOT NULL REFERENCES workflow_version (id)
);
INSERT INTO "hook" VALUES('14cb4d770e23c20ccc0a109fcf3e3314','shop','hooked',15);
CREATE TABLE hook_secret (
    app_id TEXT NOT NULL REFERENCES app (id),
    workflow TEXT NOT NULL,
    name TEXT NOT NULL,
    PRIMARY KEY (app_id, workflow, name)
);
INSERT INTO "hook_secret" VALUES('shop','hooked','HOOK');
CREATE TABLE invitation (
    id TEXT NOT NULL PRIMARY KEY,
    workspace_id TEXT NOT NULL REFERENCES workspace (id),
    email TEXT NOT NULL,
    address_digest TEXT NOT NULL,
    role TEXT NOT NULL CHECK (role IN ('viewer', 'operator', 'owner')),
    invited_by TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    expires_at INTEGER NOT NULL
);
INSERT INTO "invitation" VALUES('inv-15knxaijm9e5k2rh','ws-ciijdg9hqt9ey9dk','invited@example.com','11ebc77bcec1fb7b213693b53beb428c','viewer','user:user_0',1796126400000,1797336000000);
CREATE TABLE key_check (
    id INTEGER NOT NULL PRIMARY KEY,
    sealed TEXT NOT NULL
);
INSERT INTO "key_check" VALUES(1,'v1.ObLsq5RApsok879zl2UZJarI8NMEB4TDUFvUsXis-CNYm2jB3sjhrbA7K-nwUsUm2ph3Tsp452T2rCAe.2XJz6jf6AXCr1cYRGXL8K2K876IWuDy2nk9ExA');
CREATE TABLE last_push (
    app_id TEXT NOT NULL PRIMARY KEY,
    at INTEGER NOT NULL,
    error_class TEXT,
    status INTEGER
);
INSERT INTO "last_push" VALUES('shop',1796126400000,NULL,NULL);
CREATE TABLE membership (
    workspace_id TEXT NOT NULL REFERENCES workspace (id),
    person_id TEXT NOT NULL REFERENCES person (id),
    role TEXT NOT NULL CHECK (role IN ('viewer', 'operator', 'owner')),
    joined_at INTEGER NOT NULL,
    PRIMARY KEY (workspace_id, person_id)
);
INSERT INTO "membership" VALUES('ws-ciijdg9hqt9ey9dk','person-iae0y44gdfbjg89e','owner',1796126400000);
CREATE TABLE pause (
    app_id TEXT NOT NULL REFERENCES app (id),
    workflow TEXT NOT NULL,
    step TEXT NOT NULL,
    actor TEXT NOT NULL,
    reason TEXT,
    at INTEGER NOT NULL,
    PRIMARY KEY (app_id, workflow, step)
);
INSERT INTO "pause" VALUES('shop','paused','held','ops','tab\t line\r\n slash\\ \\N \\. quote''\" nul\u0000 é 🕰',1796126400000);
CREATE TABLE permit (
    token TEXT NOT NULL,
    lane TEXT NOT NULL,
    expires_at INTEGER NOT NULL,
    PRIMARY KEY (token, lane)
);
INSERT INTO "permit" VALUES('9365c3fa13f9dbd15fe10e36ed053d39','shop/limited/scarce',1796126461000);
CREATE TABLE person (
    id TEXT NOT NULL PRIMARY KEY,
    clerk_id TEXT NOT NULL,
    name TEXT,
    email TEXT,
    profile_at INTEGER NOT NULL,
    address_digests TEXT NOT NULL
);
INSERT INTO "person" VALUES('person-iae0y44gdfbjg89e','user_0','First Owner','user_0@example.com',1700000000000,'b244057eab2ab14748189406c3c99278');
CREATE TABLE place (
    id INTEGER NOT NULL PRIMARY KEY,
    queue TEXT NOT NULL,
    run_id INTEGER NOT NULL,
    state TEXT NOT NULL CHECK (state IN (
        'waiting', 'holding', 'leaving'
    )),
    capacity INTEGER NOT NULL,
    displaces BOOLEAN NOT NULL,
    due_at INTEGER
);
INSERT INTO "place" VALUES(1,'9fc2738dfd55e7095ed7d8ce4f8432c4',14,'holding',1,0,NULL);
INSERT INTO "place" VALUES(2,'9fc2738dfd55e7095ed7d8ce4f8432c4',15,'waiting',1,0,NULL);
CREATE TABLE process (
    id TEXT NOT NULL PRIMARY KEY,
    seen_at INTEGER NOT NULL
);
INSERT INTO "process" VALUES('test',1796126400000);
CREATE TABLE run (
    id INTEGER NOT NULL PRIMARY KEY,
    uuid TEXT NOT NULL,
    app_id TEXT NOT NULL,
    workflow TEXT NOT NULL,
    version_id INTEGER NOT NULL,
    status TEXT NOT NULL CHECK (status IN (
        'running', 'completed', 'failed', 'cancelled'
    )),
    key_digest TEXT,
    idempotency_digest TEXT,
    created_at INTEGER NOT NULL,
    ended_at INTEGER,
    open_steps INTEGER NOT NULL,
    last_event INTEGER NOT NULL,
    state_version INTEGER NOT NULL,
    place TEXT CHECK (place IN (
        'waiting', 'holding'
    )),
    root_id INTEGER REFERENCES run (id) ON DELETE CASCADE,
    parent_uuid TEXT,
    parent_step TEXT,
    parent_item INTEGER,
    depth INTEGER,
    ordinal INTEGER,
    error_class TEXT,
    error_step TEXT,
    error_message TEXT
);
INSERT INTO "run" VALUES(1,'01a23179-de00-7313-93c6-da137aec21ba','shop','pair',1,'completed',NULL,'4ddb3e96801a1ee2b77dc5247c0db478',1796126400000,1796126400000,0,6,2,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "run" VALUES(2,'01a23179-de00-7e2e-a734-6c2b49b061d5','shop','pair',1,'failed',NULL,'5d28a90f4498a81461efbaf6f628a19d',1796126400000,1796126400000,0,6,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'handler_error','second','tab\t line\r\n slash\\ \\N \\. quote''\" nul\u0000 é 🕰');
INSERT INTO "run" VALUES(3,'01a23179-de00-7210-87e4-f385ba97b130','shop','cancelled',2,'cancelled',NULL,'8b47045eb7b8ca42aa967f33ee1d014b',1796126400000,1796126400000,0,3,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "run" VALUES(4,'01a23179-de00-78d0-9640-7a2b1672dc4a','shop','retrying',3,'running',NULL,'66e11022d98ccacefb7fd99f9eedc2e8',1796126400000,NULL,1,3,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "run" VALUES(5,'01a23179-de00-7104-b9b4-a607da6c55c1','shop','deferred',4,'running',NULL,'a706016085b2165ee8db5b8cd64ce79e',1796126400000,NULL,1,3,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "run" VALUES(6,'01a23179-de00-7724-bc6c-022907f27b61','shop','claimed',5,'running',NULL,'d79d3458a58877cd8e48c18ebaf4c27b',1796126400000,NULL,1,2,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "run" VALUES(7,'01a23179-de00-7c80-99d2-b553aa48e612','shop','worker',6,'running',NULL,'87eba76e7f3164534045ba922e7770fb',1796126400000,NULL,1,1,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "run" VALUES(8,'01a23179-de00-7420-b15e-93aa41fb3f39','shop','sleep',7,'running',NULL,'0afa5bb5d5f1787945e555e91474675b',1796126400000,NULL,1,3,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "run" VALUES(9,'01a23179-de00-75a7-b346-a50f2d200cca','shop','signal',8,'running',NULL,'d041924c15885af6d06530a425c6dbff',1796126400000,NULL,2,3,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "run" VALUES(10,'01a23179-de00-71bf-ab2a-37ad466f7165','shop','relay',9,'running',NULL,'682fbae20f3428bcec4c117c57bea18d',1796126400000,NULL,1,3,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "run" VALUES(11,'01a23179-de00-7b68-9ecd-fd1ccd1aec50','shop','paused',10,'running',NULL,'a7a9dc5bcf71adb2edc202814060a5ab',1796126400000,NULL,1,1,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "run" VALUES(12,'01a23179-de00-7e5e-aea4-f5726ac81bb9','shop','limited',11,'running',NULL,'4cea37fadf072aabffe7ea89a9efe3c7',1796126400000,NULL,1,2,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "run" VALUES(13,'01a23179-de00-7361-a8dd-69b472ea9441','shop','limited',11,'running',NULL,'55ea09e5715d0a8d9d94018d473bf23b',1796126400000,NULL,1,1,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "run" VALUES(14,'01a23179-de00-7ac8-85a5-896a5cef5273','shop','serial',12,'running',NULL,'e77b141e2388d56c0cb9cb1aef69f74d',1796126400000,NULL,1,3,0,'holding',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "run" VALUES(15,'01a23179-de00-706e-8738-beed344d1b63','shop','serial',12,'running',NULL,'d1b92de2d2079261b3abb4d275473f8f',1796126400000,NULL,1,1,0,'waiting',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "run" VALUES(16,'01a23179-de00-7ec5-a4b0-65c9562fb473','shop','items',13,'running',NULL,'5f3c4f8580d392e422e7c2f6802674ac',1796126400000,NULL,1,5,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "run" VALUES(17,'01a23179-de00-7928-88a1-77909af82665','shop','child',14,'running',NULL,'ddc9e669194254cef019a29d3619a2c1',1796126400000,NULL,1,2,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "run" VALUES(18,'01a23179-de00-75ff-8cc1-8c3eacf9dd1e','shop','hooked',15,'running','f408830bcc7fab370819172244aa32e3','f408830bcc7fab370819172244aa32e3',1796126400000,NULL,1,2,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "run" VALUES(19,'01a23179-de00-7502-b0a4-aa61edb7c8e6','shop','pair',1,'running',NULL,NULL,1796126400000,NULL,2,2,0,NULL,17,'01a23179-de00-7928-88a1-77909af82665','sub',-1,1,1,NULL,NULL,NULL);
INSERT INTO "run" VALUES(20,'01a23179-de00-7778-9764-9c5b143b18da','shop','pair',1,'running',NULL,'d36be6494248ee06ac18f38ea1119dfe',1796126400000,NULL,2,1,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
CREATE TABLE run_payload (
    run_id INTEGER NOT NULL PRIMARY KEY REFERENCES run (id) ON DELETE CASCADE,
    key TEXT,
    idempotency_key TEXT,
    params_length INTEGER NOT NULL,
    state TEXT NOT NULL,
    params TEXT NOT NULL
);
INSERT INTO "run_payload" VALUES(1,NULL,'completed',64,'{"seen":1.5}','{"text":"tab\t line\r\n slash\\ \\N \\. quote''\" nul\u0000 é 🕰"}');
INSERT INTO "run_payload" VALUES(2,NULL,'failed',2,'{}','{}');
INSERT INTO "run_payload" VALUES(3,NULL,'cancelled',2,'{}','{}');
INSERT INTO "run_payload" VALUES(4,NULL,'retrying',2,'{}','{}');
INSERT INTO "run_payload" VALUES(5,NULL,'deferred',2,'{}','{}');
INSERT INTO "run_payload" VALUES(6,NULL,'claimed',2,'{}','{}');
INSERT INTO "run_payload" VALUES(7,NULL,'worker',2,'{}','{}');
INSERT INTO "run_payload" VALUES(8,NULL,'sleep',2,'{}','{}');
INSERT INTO "run_payload" VALUES(9,NULL,'signal',2,'{}','{}');
INSERT INTO "run_payload" VALUES(10,NULL,'relay',13,'{}','{"id":"late"}');
INSERT INTO "run_payload" VALUES(11,NULL,'paused',2,'{}','{}');
INSERT INTO "run_payload" VALUES(12,NULL,'pushing',2,'{}','{}');
INSERT INTO "run_payload" VALUES(13,NULL,'limit',2,'{}','{}');
INSERT INTO "run_payload" VALUES(14,NULL,'holding',2,'{}','{}');
INSERT INTO "run_payload" VALUES(15,NULL,'concurrency',2,'{}','{}');
INSERT INTO "run_payload" VALUES(16,NULL,'items',15,'{}','{"all":[1,2,3]}');
INSERT INTO "run_payload" VALUES(17,NULL,'child',2,'{}','{}');
INSERT INTO "run_payload" VALUES(18,'early','early',14,'{}','{"id":"early"}');
INSERT INTO "run_payload" VALUES(19,NULL,NULL,2,'{}','{}');
INSERT INTO "run_payload" VALUES(20,NULL,'queued',2,'{}','{}');
CREATE TABLE schedule (
    app_id TEXT NOT NULL,
    workflow TEXT NOT NULL,
    version_id INTEGER NOT NULL,
    next_at INTEGER,
    last_run TEXT,
    PRIMARY KEY (app_id, workflow)
);
INSERT INTO "schedule" VALUES('shop','nightly',16,1796169600000,NULL);
CREATE TABLE "schema_migration" ("id" INTEGER NOT NULL PRIMARY KEY, "name" VARCHAR(255) NOT NULL, "applied" DATETIME NOT NULL);
INSERT INTO "schema_migration" VALUES(1,'0001_runs','2026-12-26 08:23:44.168942');
INSERT INTO "schema_migration" VALUES(2,'0002_triggers','2026-12-26 08:23:44.172152');
INSERT INTO "schema_migration" VALUES(3,'0003_people','2026-12-26 08:23:44.181017');
INSERT INTO "schema_migration" VALUES(4,'0004_bulk_jobs','2026-12-26 08:23:44.184946');
INSERT INTO "schema_migration" VALUES(5,'0005_alerts','2026-12-26 08:23:44.192707');
INSERT INTO "schema_migration" VALUES(6,'0006_failures','2026-12-26 08:23:44.200512');
CREATE TABLE signal (
    run_id INTEGER NOT NULL REFERENCES run (id) ON DELETE CASCADE,
    number INTEGER NOT NULL,
    name TEXT NOT NULL,
    idempotency_digest TEXT,
    taken BOOLEAN NOT NULL,
    payload TEXT NOT NULL,
    PRIMARY KEY (run_id, number)
);
INSERT INTO "signal" VALUES(9,3,'early',NULL,0,'"tab\t line\r\n slash\\ \\N \\. quote''\" nul\u0000 é 🕰"');
CREATE TABLE step (
    run_id INTEGER NOT NULL REFERENCES run (id) ON DELETE CASCADE,
    item INTEGER NOT NULL,
    name TEXT NOT NULL,
    status TEXT NOT NULL CHECK (status IN (
        'pending', 'waiting', 'running', 'completed', 'failed', 'skipped', 'cancelled'
    )),
    open_dependencies INTEGER NOT NULL,
    attempts INTEGER NOT NULL,
    task_id TEXT,
    answer TEXT,
    skip_cause TEXT,
    skip_reason TEXT,
    has_output BOOLEAN NOT NULL,
    started_at INTEGER,
    ended_at INTEGER,
    error_class TEXT,
    error_message TEXT,
    error_status INTEGER,
    error_body TEXT,
    child TEXT,
    fan TEXT,
    PRIMARY KEY (run_id, item, name)
) WITHOUT ROWID;
INSERT INTO "step" VALUES(1,-1,'first','completed',0,1,'task_01a23179de00731393c6da137aec21ba64198ba7dc9d',NULL,NULL,NULL,1,1796126400000,1796126400000,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "step" VALUES(1,-1,'second','completed',0,1,'task_01a23179de00731393c6da137aec21ba174d3ea1f7cd',NULL,NULL,NULL,1,1796126400000,1796126400000,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "step" VALUES(2,-1,'first','completed',0,1,'task_01a23179de007e2ea7346c2b49b061d5d469f5c6c525',NULL,NULL,NULL,0,1796126400000,1796126400000,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "step" VALUES(2,-1,'second','failed',0,1,'task_01a23179de007e2ea7346c2b49b061d509913735a3f0',NULL,NULL,NULL,0,1796126400000,1796126400000,'handler_error','tab\t line\r\n slash\\ \\N \\. quote''\" nul\u0000 é 🕰',500,'{\"error\": {\"message\": \"tab\\t line\\r\\n slash\\\\ \\\\N \\\\. quote''\\\" nul\\u0000 \\u00e9 \\ud83d\\udd70\", \"retryable\": false}}',NULL,NULL);
INSERT INTO "step" VALUES(3,-1,'never','cancelled',0,0,'task_01a23179de00721087e4f385ba97b13020b357e345db',NULL,NULL,NULL,0,1796126400000,1796126400000,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "step" VALUES(4,-1,'flaky','waiting',0,1,'task_01a23179de0078d096407a2b1672dc4a8f8c6ec2ce99',NULL,NULL,NULL,0,1796126400000,NULL,'handler_error','broken',500,'{\"error\": {\"message\": \"broken\", \"retryable\": true}}',NULL,NULL);
INSERT INTO "step" VALUES(5,-1,'later','running',0,1,'task_01a23179de007104b9b4a607da6c55c1dc469913ee54',NULL,NULL,NULL,0,1796126400000,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "step" VALUES(6,-1,'taken','running',0,1,'task_01a23179de007724bc6c022907f27b61fe290027cc33',NULL,NULL,NULL,0,1796126400000,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "step" VALUES(7,-1,'free','waiting',0,0,'task_01a23179de007c8099d2b553aa48e612051afa224204',NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "step" VALUES(8,-1,'nap','waiting',0,0,'task_01a23179de007420b15e93aa41fb3f3952d3fbbdeff0',NULL,NULL,NULL,0,1796126400000,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "step" VALUES(8,-1,'rare','skipped',0,0,NULL,NULL,'condition','''params.x eq 1'' does not hold',0,NULL,1796126400000,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "step" VALUES(9,-1,'one','waiting',0,0,'task_01a23179de0075a7b346a50f2d200cca5c42c210c812',NULL,NULL,NULL,0,1796126400000,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "step" VALUES(10,-1,'tell','waiting',0,1,'task_01a23179de0071bfab2a37ad466f7165c6036505bcc4',NULL,NULL,NULL,0,1796126400000,NULL,'run_not_found','no run of ''hooked'' has the key ''late''',NULL,NULL,NULL,NULL);
INSERT INTO "step" VALUES(11,-1,'held','waiting',0,0,'task_01a23179de007b689ecdfd1ccd1aec5060018319a5c2',NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "step" VALUES(12,-1,'scarce','running',0,1,'task_01a23179de007e5eaea4f5726ac81bb9108458a735fa',NULL,NULL,NULL,0,1796126400000,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "step" VALUES(13,-1,'scarce','waiting',0,0,'task_01a23179de007361a8dd69b472ea94410676fc08d0bc',NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "step" VALUES(14,-1,'one','waiting',0,0,'task_01a23179de007ac885a5896a5cef527363465fa58cda',NULL,NULL,NULL,0,1796126400000,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "step" VALUES(16,-1,'each','waiting',0,0,NULL,NULL,NULL,NULL,0,1796126400000,NULL,NULL,NULL,NULL,NULL,NULL,'3 2 0 1 0 6 0');
INSERT INTO "step" VALUES(16,0,'each','completed',0,1,'task_01a23179de007ec5a4b065c9562fb473823a5840ef82',NULL,NULL,NULL,1,1796126400000,1796126400000,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "step" VALUES(16,1,'each','running',0,1,'task_01a23179de007ec5a4b065c9562fb473d90096517184',NULL,NULL,NULL,0,1796126400000,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "step" VALUES(17,-1,'sub','waiting',0,1,'task_01a23179de00792888a177909af826650a365495a7c7',NULL,NULL,NULL,0,1796126400000,NULL,NULL,NULL,NULL,NULL,'01a23179-de00-7502-b0a4-aa61edb7c8e6',NULL);
INSERT INTO "step" VALUES(18,-1,'one','waiting',0,0,'task_01a23179de0075ff8cc18c3eacf9dd1e4e4f2140b158',NULL,NULL,NULL,0,1796126400000,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "step" VALUES(19,-1,'first','running',0,1,'task_01a23179de007502b0a4aa61edb7c8e6dac0c1b43290',NULL,NULL,NULL,0,1796126400000,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "step" VALUES(20,-1,'first','waiting',0,0,'task_01a23179de00777897649c5b143b18da3357892ddb92',NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
CREATE TABLE step_input (
    run_id INTEGER NOT NULL REFERENCES run (id) ON DELETE CASCADE,
    item INTEGER NOT NULL,
    name TEXT NOT NULL,
    input TEXT NOT NULL,
    PRIMARY KEY (run_id, item, name)
);
INSERT INTO "step_input" VALUES(16,0,'each','1');
INSERT INTO "step_input" VALUES(16,1,'each','2');
INSERT INTO "step_input" VALUES(16,2,'each','3');
INSERT INTO "step_input" VALUES(16,-1,'each','{}');
CREATE TABLE step_output (
    run_id INTEGER NOT NULL REFERENCES run (id) ON DELETE CASCADE,
    item INTEGER NOT NULL,
    name TEXT NOT NULL,
    output TEXT NOT NULL,
    PRIMARY KEY (run_id, item, name)
);
INSERT INTO "step_output" VALUES(1,-1,'first','"tab\t line\r\n slash\\ \\N \\. quote''\" nul\u0000 é 🕰"');
INSERT INTO "step_output" VALUES(1,-1,'second','"tab\t line\r\n slash\\ \\N \\. quote''\" nul\u0000 é 🕰"');
INSERT INTO "step_output" VALUES(16,0,'each','"done"');
CREATE TABLE task (
    run_id INTEGER NOT NULL REFERENCES run (id) ON DELETE CASCADE,
    item INTEGER NOT NULL,
    name TEXT NOT NULL,
    task_id TEXT NOT NULL,
    app_id TEXT NOT NULL,
    workflow TEXT NOT NULL,
    queue TEXT NOT NULL CHECK (queue IN (
        'push', 'pull', 'pushing', 'claimed', 'sleep', 'signal', 'relay', 'child'
    )),
    lane TEXT NOT NULL,
    due_at INTEGER,
    paused BOOLEAN NOT NULL,
    failures INTEGER NOT NULL,
    holder TEXT,
    token TEXT,
    deadline INTEGER,
    signals TEXT,
    PRIMARY KEY (run_id, item, name)
) WITHOUT ROWID;
INSERT INTO "task" VALUES(4,-1,'flaky','task_01a23179de0078d096407a2b1672dc4a8f8c6ec2ce99','shop','retrying','push','shop',1796126464138,0,1,NULL,NULL,NULL,NULL);
INSERT INTO "task" VALUES(5,-1,'later','task_01a23179de007104b9b4a607da6c55c1dc469913ee54','shop','deferred','claimed','shop',1796130000000,0,0,NULL,'cbfedb6a96e54e61f813eb6f1c0e244c',1796130000000,NULL);
INSERT INTO "task" VALUES(6,-1,'taken','task_01a23179de007724bc6c022907f27b61fe290027cc33','shop','claimed','claimed','shop',1796130000000,0,0,NULL,'0b92900ec0d53a2b223340b94d1f4dfe',1796130000000,NULL);
INSERT INTO "task" VALUES(7,-1,'free','task_01a23179de007c8099d2b553aa48e612051afa224204','shop','worker','pull','shop',1796126400000,0,0,NULL,NULL,NULL,NULL);
INSERT INTO "task" VALUES(8,-1,'nap','task_01a23179de007420b15e93aa41fb3f3952d3fbbdeff0','shop','sleep','sleep','shop',1796130000000,0,0,NULL,NULL,NULL,NULL);
INSERT INTO "task" VALUES(9,-1,'one','task_01a23179de0075a7b346a50f2d200cca5c42c210c812','shop','signal','signal','shop',NULL,0,0,NULL,NULL,NULL,' go ');
INSERT INTO "task" VALUES(10,-1,'tell','task_01a23179de0071bfab2a37ad466f7165c6036505bcc4','shop','relay','relay','shop',1796126401071,0,1,NULL,NULL,NULL,NULL);
INSERT INTO "task" VALUES(11,-1,'held','task_01a23179de007b689ecdfd1ccd1aec5060018319a5c2','shop','paused','push','shop',1796126400000,1,0,NULL,NULL,NULL,NULL);
INSERT INTO "task" VALUES(12,-1,'scarce','task_01a23179de007e5eaea4f5726ac81bb9108458a735fa','shop','limited','pushing','shop/limited/scarce',1796126460000,0,0,'test','9365c3fa13f9dbd15fe10e36ed053d39',1796126460000,NULL);
INSERT INTO "task" VALUES(13,-1,'scarce','task_01a23179de007361a8dd69b472ea94410676fc08d0bc','shop','limited','push','shop/limited/scarce',1796126400000,0,0,NULL,NULL,NULL,NULL);
INSERT INTO "task" VALUES(14,-1,'one','task_01a23179de007ac885a5896a5cef527363465fa58cda','shop','serial','signal','shop',NULL,0,0,NULL,NULL,NULL,' go ');
INSERT INTO "task" VALUES(16,1,'each','task_01a23179de007ec5a4b065c9562fb473d90096517184','shop','items','pushing','shop',1796126460000,0,0,'test','8bcce34348ede79c5d5f12e08d2e3e69',1796126460000,NULL);
INSERT INTO "task" VALUES(17,-1,'sub','task_01a23179de00792888a177909af826650a365495a7c7','shop','child','child','shop',NULL,0,1,NULL,NULL,NULL,NULL);
INSERT INTO "task" VALUES(18,-1,'one','task_01a23179de0075ff8cc18c3eacf9dd1e4e4f2140b158','shop','hooked','signal','shop',NULL,0,0,NULL,NULL,NULL,' go ');
INSERT INTO "task" VALUES(19,-1,'first','task_01a23179de007502b0a4aa61edb7c8e6dac0c1b43290','shop','pair','pushing','shop',1796126460000,0,0,'test','fca7148c0c3fab108d14f22b09e70720',1796126460000,NULL);
INSERT INTO "task" VALUES(20,-1,'first','task_01a23179de00777897649c5b143b18da3357892ddb92','shop','pair','push','shop',1796126400000,0,0,NULL,NULL,NULL,NULL);
CREATE TABLE trigger_secret (
    app_id TEXT NOT NULL REFERENCES app (id),
    name TEXT NOT NULL,
    sealed TEXT NOT NULL,
    previous_sealed TEXT,
    rollover_ends_at INTEGER,
    updated_at INTEGER NOT NULL,
    updated_by TEXT NOT NULL,
    PRIMARY KEY (app_id, name)
);
INSERT INTO "trigger_secret" VALUES('shop','HOOK','v1.3tMp-OhUhn7UoLvu6qK16p_Vnncdan20luyEwzpUzhSHu2FFqjWvDQDLyZ0LsWi4AALQGq91o29gEEuE.0ERtXO_8mAe_WTgcDBCptzpAZiyzjI_EehvPZYonxFdMsqoizsZuVHrYJEbn-_6aAsS0btbIZKo',NULL,NULL,1796126400000,'ops');
CREATE TABLE workflow_head (
    app_id TEXT NOT NULL REFERENCES app (id),
    workflow TEXT NOT NULL,
    version_id INTEGER NOT NULL REFERENCES workflow_version (id),
    deleted BOOLEAN NOT NULL,
    PRIMARY KEY (app_id, workflow)
);
INSERT INTO "workflow_head" VALUES('shop','pair',1,0);
INSERT INTO "workflow_head" VALUES('shop','cancelled',2,0);
INSERT INTO "workflow_head" VALUES('shop','retrying',3,0);
INSERT INTO "workflow_head" VALUES('shop','deferred',4,0);
INSERT INTO "workflow_head" VALUES('shop','claimed',5,0);
INSERT INTO "workflow_head" VALUES('shop','worker',6,0);
INSERT INTO "workflow_head" VALUES('shop','sleep',7,0);
INSERT INTO "workflow_head" VALUES('shop','signal',8,0);
INSERT INTO "workflow_head" VALUES('shop','relay',9,0);
INSERT INTO "workflow_head" VALUES('shop','paused',10,0);
INSERT INTO "workflow_head" VALUES('shop','limited',11,0);
INSERT INTO "workflow_head" VALUES('shop','serial',12,0);
INSERT INTO "workflow_head" VALUES('shop','items',13,0);
INSERT INTO "workflow_head" VALUES('shop','child',14,0);
INSERT INTO "workflow_head" VALUES('shop','hooked',15,0);
INSERT INTO "workflow_head" VALUES('shop','nightly',16,0);
CREATE TABLE workflow_version (
    id INTEGER NOT NULL PRIMARY KEY,
    app_id TEXT NOT NULL REFERENCES app (id),
    workflow TEXT NOT NULL,
    number INTEGER NOT NULL,
    digest TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    created_by TEXT NOT NULL,
    document TEXT NOT NULL,
    source TEXT NOT NULL
);
INSERT INTO "workflow_version" VALUES(1,'shop','pair',1,'347bfd620e6461cca170d44e8826d7ff',1796126400000,'ops','{"id":"pair","steps":{"first":null,"second":{"depends_on":["first"]}}}','{\"id\": \"pair\", \"steps\": {\"first\": null, \"second\": {\"depends_on\": [\"first\"]}}}');
INSERT INTO "workflow_version" VALUES(2,'shop','cancelled',1,'e4640dbbb3db6da1c1531da9529dbaaa',1796126400000,'ops','{"id":"cancelled","steps":{"never":{"wait":{"signal":"go"}}}}','{\"id\": \"cancelled\", \"steps\": {\"never\": {\"wait\": {\"signal\": \"go\"}}}}');
INSERT INTO "workflow_version" VALUES(3,'shop','retrying',1,'7fe7ab589dbfa7cdfd45b23f0f118f33',1796126400000,'ops','{"id":"retrying","steps":{"flaky":{"retry":{"base_delay_ms":60000}}}}','{\"id\": \"retrying\", \"steps\": {\"flaky\": {\"retry\": {\"base_delay_ms\": 60000}}}}');
INSERT INTO "workflow_version" VALUES(4,'shop','deferred',1,'1f45c03ecab2780b25dfbeccd7beaf29',1796126400000,'ops','{"id":"deferred","steps":{"later":{"timeout_seconds":3600}}}','{\"id\": \"deferred\", \"steps\": {\"later\": {\"timeout_seconds\": 3600}}}');
INSERT INTO "workflow_version" VALUES(5,'shop','claimed',1,'4fc8f109669f15e1fd570cc963d63b46',1796126400000,'ops','{"id":"claimed","steps":{"taken":{"dispatch":"pull","timeout_seconds":3600}}}','{\"id\": \"claimed\", \"steps\": {\"taken\": {\"dispatch\": \"pull\", \"timeout_seconds\": 3600}}}');
INSERT INTO "workflow_version" VALUES(6,'shop','worker',1,'ec66ae640888dc11194e04ea7ee5f0f3',1796126400000,'ops','{"id":"worker","steps":{"free":{"dispatch":"pull"}}}','{\"id\": \"worker\", \"steps\": {\"free\": {\"dispatch\": \"pull\"}}}');
INSERT INTO "workflow_version" VALUES(7,'shop','sleep',1,'f1389e57032c76b001ed7afc7ed1aa1d',1796126400000,'ops','{"id":"sleep","steps":{"nap":{"sleep":{"seconds":3600}},"rare":{"when":{"path":"params.x","eq":1}}}}','{\"id\": \"sleep\", \"steps\": {\"nap\": {\"sleep\": {\"seconds\": 3600}}, \"rare\": {\"when\": {\"path\": \"params.x\", \"eq\": 1}}}}');
INSERT INTO "workflow_version" VALUES(8,'shop','signal',1,'bb1cecb954fc7a2ed147dbbb81fbea89',1796126400000,'ops','{"id":"signal","steps":{"one":{"wait":{"signal":"go"}},"two":{"depends_on":"one","wait":{"signal":"early"}}}}','{\"id\": \"signal\", \"steps\": {\"one\": {\"wait\": {\"signal\": \"go\"}}, \"two\": {\"depends_on\": \"one\", \"wait\": {\"signal\": \"early\"}}}}');
INSERT INTO "workflow_version" VALUES(9,'shop','relay',1,'4aab3da8234eb14e7d3a09141a759ae3',1796126400000,'ops','{"id":"relay","steps":{"tell":{"signal":{"workflow":"hooked","key":"params.id","name":"go"}}}}','{\"id\": \"relay\", \"steps\": {\"tell\": {\"signal\": {\"workflow\": \"hooked\", \"key\": \"params.id\", \"name\": \"go\"}}}}');
INSERT INTO "workflow_version" VALUES(10,'shop','paused',1,'17809f1df3c9e2b4119e85a9a62cde9c',1796126400000,'ops','{"id":"paused","steps":{"held":null}}','{\"id\": \"paused\", \"steps\": {\"held\": null}}');
INSERT INTO "workflow_version" VALUES(11,'shop','limited',1,'ee3c0d256ceca3a0ea71aef24bb1841b',1796126400000,'ops','{"id":"limited","steps":{"scarce":{"limit":{"concurrency":1,"per_second":0.3}}}}','{\"id\": \"limited\", \"steps\": {\"scarce\": {\"limit\": {\"concurrency\": 1, \"per_second\": 0.3}}}}');
INSERT INTO "workflow_version" VALUES(12,'shop','serial',1,'b1f084b361b842d5af1a57bdec3aa965',1796126400000,'ops','{"id":"serial","steps":{"one":{"wait":{"signal":"go"}}},"concurrency":{"limit":1}}','{\"id\": \"serial\", \"steps\": {\"one\": {\"wait\": {\"signal\": \"go\"}}}, \"concurrency\": {\"limit\": 1}}');
INSERT INTO "workflow_version" VALUES(13,'shop','items',1,'747a1d1e2b632a5ad376e854b9161bcb',1796126400000,'ops','{"id":"items","steps":{"each":{"for_each":"params.all","max_parallel":1}}}','{\"id\": \"items\", \"steps\": {\"each\": {\"for_each\": \"params.all\", \"max_parallel\": 1}}}');
INSERT INTO "workflow_version" VALUES(14,'shop','child',1,'c266378bf8cb18ca4db540ccb0bd9e25',1796126400000,'ops','{"id":"child","steps":{"sub":{"workflow":{"id":"pair"}}}}','{\"id\": \"child\", \"steps\": {\"sub\": {\"workflow\": {\"id\": \"pair\"}}}}');
INSERT INTO "workflow_version" VALUES(15,'shop','hooked',1,'79f0a119729f1d499a22e9218548ff42',1796126400000,'ops','{"id":"hooked","steps":{"one":{"wait":{"signal":"go"}}},"trigger":{"type":"webhook","path":"/in","auth":{"mode":"shared_secret","header":"X-Token","secret_from":"HOOK"},"dedup":{"id_from":"body.id"},"params_map":{"id":"body.id"}},"key":"params.id"}','{\"id\": \"hooked\", \"steps\": {\"one\": {\"wait\": {\"signal\": \"go\"}}}, \"trigger\": {\"type\": \"webhook\", \"path\": \"/in\", \"auth\": {\"mode\": \"shared_secret\", \"header\": \"X-Token\", \"secret_from\": \"HOOK\"}, \"dedup\": {\"id_from\": \"body.id\"}, \"params_map\": {\"id\": \"body.id\"}}, \"key\": \"params.id\"}');
INSERT INTO "workflow_version" VALUES(16,'shop','nightly',1,'8480d5189fb4abe401365ffbaeb9481a',1796126400000,'ops','{"id":"nightly","steps":{"tick":null},"schedule":{"cron":"@daily"}}','{\"id\": \"nightly\", \"steps\": {\"tick\": null}, \"schedule\": {\"cron\": \"@daily\"}}');
CREATE TABLE workspace (
    id TEXT NOT NULL PRIMARY KEY,
    name TEXT NOT NULL,
    created_at INTEGER NOT NULL
);
INSERT INTO "workspace" VALUES('default','default',0);
INSERT INTO "workspace" VALUES('ws-ciijdg9hqt9ey9dk','Shop',1796126400000);
CREATE UNIQUE INDEX "schema_migration_name" ON "schema_migration" ("name");
CREATE UNIQUE INDEX app_api_key_hash ON app (api_key_hash);
CREATE UNIQUE INDEX app_name ON app (workspace_id, name_digest);
CREATE INDEX audit_entry_by_app ON audit_entry (app_id, id);
CREATE UNIQUE INDEX workflow_version_number ON workflow_version (app_id, workflow, number);
CREATE UNIQUE INDEX run_uuid ON run (uuid);
CREATE UNIQUE INDEX run_idempotency ON run (app_id, workflow, idempotency_digest)
    WHERE idempotency_digest IS NOT NULL;
CREATE INDEX run_by_key ON run (key_digest, created_at, id) WHERE key_digest IS NOT NULL;
CREATE INDEX run_by_time ON run (created_at, id);
CREATE INDEX run_by_app ON run (app_id, created_at, id);
CREATE INDEX run_by_workflow ON run (app_id, workflow, created_at, id);
CREATE INDEX run_unfinished ON run (status, app_id, created_at, id) WHERE status <> 'completed';
CREATE INDEX run_by_root ON run (root_id, ordinal) WHERE root_id IS NOT NULL;
CREATE INDEX root_by_end ON run (status, ended_at) WHERE ended_at IS NOT NULL AND root_id IS NULL;
CREATE INDEX child_by_end ON run (status, ended_at)
    WHERE ended_at IS NOT NULL AND root_id IS NOT NULL;
CREATE INDEX task_by_id ON task (task_id) WHERE item >= 0;
CREATE INDEX task_push ON task (lane, due_at) WHERE queue = 'push' AND NOT paused;
CREATE INDEX task_pull ON task (app_id, workflow, name, due_at)
    WHERE queue = 'pull' AND NOT paused;
CREATE INDEX task_paused ON task (app_id, workflow, name) WHERE paused;
CREATE INDEX task_held ON task (holder) WHERE holder IS NOT NULL;
CREATE INDEX task_timer ON task (due_at)
    WHERE queue IN ('claimed', 'sleep', 'signal', 'relay', 'child');
CREATE INDEX dedup_window_ends_at ON dedup_window (ends_at);
CREATE INDEX permit_by_lane ON permit (lane, expires_at);
CREATE INDEX place_in_queue ON place (queue, state, id);
CREATE INDEX place_of_run ON place (run_id);
CREATE INDEX place_due ON place (due_at) WHERE due_at IS NOT NULL;
CREATE INDEX schedule_next_at ON schedule (next_at);
CREATE UNIQUE INDEX hook_by_workflow ON hook (app_id, workflow);
CREATE INDEX delivery_entry_by_app ON delivery_entry (app_id, workflow, outcome, id);
CREATE INDEX delivery_entry_by_run ON delivery_entry (run_uuid, id) WHERE run_uuid IS NOT NULL;
CREATE INDEX delivery_entry_unverified ON delivery_entry (app_id, workflow, id)
    WHERE address IS NULL
;
CREATE UNIQUE INDEX person_clerk_id ON person (clerk_id);
CREATE INDEX membership_by_person ON membership (person_id);
CREATE UNIQUE INDEX invitation_address ON invitation (address_digest, workspace_id);
CREATE INDEX invitation_by_workspace ON invitation (workspace_id, created_at)
;
CREATE UNIQUE INDEX bulk_job_uuid ON bulk_job (uuid);
CREATE INDEX bulk_job_by_app ON bulk_job (app_id, id);
CREATE INDEX bulk_job_running ON bulk_job (app_id, due_at) WHERE status = 'running';
CREATE INDEX bulk_job_by_end ON bulk_job (ended_at) WHERE ended_at IS NOT NULL;
CREATE INDEX task_failing ON task (app_id, workflow, name) WHERE failures >= 3
;
CREATE INDEX run_unsuccessful
    ON run (status, app_id, created_at, id, workflow, error_step, error_class, uuid)
    WHERE status IN ('failed', 'cancelled');
CREATE INDEX step_by_error ON step (error_class, name, run_id) WHERE error_class IS NOT NULL
;
COMMIT;
