# A real target for the lease suite. Name your model with --model; litellm's variables give its address and key.
model: openai/local
system: >-
  Read the lease. Answer with a JSON object that has the tenant's name as "tenant", the monthly rent as the number
  "rent", and the notice period in days as "notice_days".
prompt: "{{input}}"
parameters:
  temperature: 0.7
  max_tokens: 200
  response_format:
    type: json_schema
    json_schema:
      name: lease
      schema:
        type: object
        additionalProperties: false
        required: [tenant, rent, notice_days]
        properties: {tenant: {type: string}, rent: {type: number}, notice_days: {type: integer}}
