"""Amazon Bedrock's Converse. boto3 signs in, and builds and signs the request.

It does not send it, since it bounds neither the time nor the size of a reply. The schema travels in the instructions
alone: many of Bedrock's models reject `outputConfig`, and many a forced tool.
"""

from dataclasses import dataclass, field, replace
from typing import Any, NoReturn

from dormouse.llm.contract import LlmError
from dormouse.llm.provider import Ending, LlmQuestion, Request

_ENDINGS: dict[str, Ending] = {
    "max_tokens": "cut off",
    "model_context_window_exceeded": "cut off",
    "guardrail_intervened": "refused",
    "content_filtered": "refused",
    "malformed_model_output": "malformed",
    "malformed_tool_use": "malformed",
}
_CAUSES = {
    400: "rejected the request, perhaps since llm_model must name an inference profile, such as `us.` and a model's id",
    403: "did not accept the credentials, or denied them access to the model in this region",
    424: "reported that the model failed",
}


@dataclass(frozen=True, slots=True)
class Bedrock:
    model: str
    url: str
    region: str
    key: str = field(repr=False)

    def request(self, question: LlmQuestion) -> Request:
        from botocore import exceptions

        try:
            return self._signed(question)
        except exceptions.NoRegionError:
            raise LlmError("Bedrock needs a region, so set llm_region.") from None
        except exceptions.NoCredentialsError:
            raise LlmError("No AWS credentials were found for Bedrock.") from None
        except (exceptions.BotoCoreError, exceptions.ClientError, OSError, RuntimeError, ValueError) as error:
            # botocore's own messages may quote the request.
            raise LlmError(f"The request to Bedrock could not be signed ({type(error).__name__}).") from None

    def answer(self, body: Any) -> tuple[str, Ending]:
        blocks = body["output"].get("message", {}).get("content", [])
        return "".join(block.get("text", "") for block in blocks), _ENDINGS.get(body["stopReason"], "finished")

    def usage(self, body: Any) -> list[object]:
        return [body["usage"]["totalTokens"]]

    def _signed(self, question: LlmQuestion) -> Request:
        import boto3
        import botocore.session

        session = botocore.session.get_session()
        client = boto3.Session(botocore_session=session).client(
            "bedrock-runtime", region_name=self.region or None, endpoint_url=self.url or None, config=self._config()
        )
        client.meta.events.register("before-send", _hold)
        try:
            client.converse(
                modelId=self.model,
                system=[{"text": question.instructions}],
                messages=[{"role": "user", "content": [{"text": question.text}]}],
                inferenceConfig={"maxTokens": question.max_tokens},
            )
        except _Held as held:
            headers = held.request.headers | ({"Authorization": f"Bearer {self.key}"} if self.key else {})
            certificates = session.get_config_variable("ca_bundle")
            return replace(held.request, headers=headers, certificates=certificates, causes=_CAUSES)
        raise LlmError("This version of boto3 did not hand over its request.")

    def _config(self) -> Any:
        from botocore import UNSIGNED
        from botocore.config import Config

        config = Config(retries={"total_max_attempts": 1, "mode": "standard"}, ignore_configured_endpoint_urls=True)
        if self.key:
            return config.merge(Config(signature_version=UNSIGNED))
        # Naming the signature keeps boto3 from sending AWS_BEARER_TOKEN_BEDROCK to another address.
        return config.merge(Config(signature_version="v4")) if self.url else config


class _Held(Exception):
    """Carries the finished request out of boto3."""

    def __init__(self, request: Request) -> None:
        super().__init__()
        self.request = request


def _hold(request: Any, **_: object) -> NoReturn:
    headers = {name: value.decode() if isinstance(value, bytes) else value for name, value in request.headers.items()}
    raise _Held(Request(request.url, headers, request.body))
