<Error><Code>AuthorizationHeaderMalformed</Code><Message>wrong region</Message><Region>eu-north-1</Region></Error>
