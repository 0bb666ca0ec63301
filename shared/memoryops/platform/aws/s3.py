"""Blobs, on S3."""

from collections.abc import Iterator

from memoryops.platform.aws.clients import Aws


class S3Blobs:
    def __init__(self, aws: Aws, bucket: str) -> None:
        self._aws = aws
        self._bucket = bucket

    def put(self, key: str, data: bytes) -> None:
        with self._aws.calling("s3") as s3:
            s3.put_object(Bucket=self._bucket, Key=key, Body=data)

    def get(self, key: str) -> bytes | None:
        with self._aws.calling("s3") as s3:
            try:
                return bytes(s3.get_object(Bucket=self._bucket, Key=key)["Body"].read())
            except s3.exceptions.NoSuchKey:
                return None

    def delete(self, key: str) -> None:
        with self._aws.calling("s3") as s3:
            s3.delete_object(Bucket=self._bucket, Key=key)

    def keys(self, folder: str) -> Iterator[str]:
        with self._aws.calling("s3") as s3:
            for page in s3.get_paginator("list_objects_v2").paginate(
                Bucket=self._bucket, Prefix=f"{folder}/"
            ):
                yield from (item["Key"] for item in page.get("Contents", ()))
