/** IAM names an action by its verb, and ignores letter case. */
const READING_VERB =
  /^[^:]+:(?:batch|admin|partiql|eshttp)?(?:get|list|describe|query|scan|search|select|head|lookup|read|view|retrieve|filter|detect|check|conditioncheck|validate|estimate|translate|synthesize)/i;

/** These compute a result or record telemetry. No one's data changes. */
const HARMLESS = anyOf({
  bedrock: "InvokeModel.*|Converse.*|ApplyGuardrail|Rerank|CountTokens|GenerateQuery",
  cloudwatch: "PutMetricData",
  kms: "Decrypt|Encrypt|GenerateDataKey.*|GenerateRandom|Verify",
  logs: "CreateLogGroup|CreateLogStream|PutLogEvents|StartQuery|StopQuery",
  sagemaker: "InvokeEndpoint",
  textract: "Analyze.*",
  xray: "PutTraceSegments|PutTelemetryRecords",
});

/**
 * The actions that tools commonly use, and that can be limited to ARNs. Many others work only with "*".
 * So does `sns:Publish`, for a text message.
 */
const TAKES_ARNS = anyOf({
  athena: "(Start|Stop|Get)QueryExecution|GetQueryResults",
  bedrock: "InvokeModel.*|InvokeAgent|InvokeFlow|Retrieve|ApplyGuardrail",
  "cognito-idp": "Admin.*|ListUsers",
  dynamodb:
    "(Batch)?(Get|Put|Update|Delete|Write|ConditionCheck)Item|Query|Scan|PartiQL.*|(Create|Describe|Update|Delete)Table",
  es: "ESHttp.*",
  events: "PutEvents|(Put|Delete)Rule|PutTargets",
  "execute-api": "Invoke|ManageConnections",
  firehose: "PutRecord.*",
  iam: "PassRole",
  kendra: "Query|Retrieve",
  kinesis: "PutRecords?|GetRecords",
  kms: "Decrypt|Encrypt|GenerateDataKey.*|Sign|Verify",
  lambda: "Invoke.*|(Get|Delete)Function|UpdateFunction(Code|Configuration)",
  logs: "(Put|Get|Filter)LogEvents|StartQuery",
  "rds-data": ".*Statement|.*Transaction",
  s3: "(Get|Put|Delete)(Object|Bucket).*|ListBucket.*",
  sagemaker: "InvokeEndpoint.*",
  scheduler: "(Create|Get|Update|Delete)Schedule",
  secretsmanager: "(Get|Put)SecretValue|(Describe|Update|Delete)Secret",
  ses: "Send(Raw|Templated|Bulk)?Email",
  sns: "Subscribe|DeleteTopic",
  sqs: "(Send|Receive|Delete)Message|(Purge|Delete)Queue|GetQueue.*",
  ssm: "(Get|Put|Delete)Parameter.*|SendCommand",
  states: "(Start|StartSync|Stop|Describe)Execution",
  sts: "AssumeRole",
});

/** The first of these statements' actions that changes something. */
export function firstWrite(permissions: readonly { actions: string[] }[]): string | undefined {
  return permissions.flatMap(({ actions }) => actions).find(changesSomething);
}

function changesSomething(action: string): boolean {
  return !READING_VERB.test(action) && !HARMLESS.test(action);
}

export function takesArns(action: string): boolean {
  return TAKES_ARNS.test(action);
}

function anyOf(actionsByService: Record<string, string>): RegExp {
  const choices = Object.entries(actionsByService).map(([service, actions]) => `${service}:(?:${actions})`);
  return new RegExp(`^(?:${choices.join("|")})$`, "i");
}
