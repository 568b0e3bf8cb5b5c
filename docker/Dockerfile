# Build from the repository's root: docker build --file docker/Dockerfile --tag graphnas .
ARG BASE=python:3.14-slim

FROM ${BASE} AS python
ENV PATH=/opt/venv/bin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin


FROM python AS libraries
# cpu, or one of PyTorch's CUDA builds, such as cu132.
ARG TORCH=cpu
ARG TORCH_INDEX=https://download.pytorch.org/whl/${TORCH}
ENV PIP_NO_CACHE_DIR=1
WORKDIR /source
COPY pyproject.toml constraints.txt ./
# The project is still empty here, so an edit of its code does not install the libraries again.
RUN python3 -m venv /opt/venv \
 && touch README.md LICENSE \
 && pip install --constraint constraints.txt --no-deps --index-url "${TORCH_INDEX}" torch \
 && pip install --constraint constraints.txt '.[cluster]'


FROM libraries AS package
COPY . .
RUN pip install --no-deps --force-reinstall .


FROM python
COPY --from=package /opt/venv /opt/venv
COPY docker/entrypoint docker/compile_kernels.py /opt/
# USER is for torch, which asks for a name that `--user UID` would not have.
ENV HOME=/home/graphnas USER=graphnas NUMBA_CACHE_DIR=/home/graphnas/kernels GRAPHNAS_DATA=/data
# Any UID must be able to write to the home folder: Numba does not read a cache that it cannot add to.
RUN useradd --uid 1000 --create-home graphnas \
 && mkdir /data /out "${HOME}/.cache" \
 && ln --symbolic /data "${HOME}/.cache/graphnas" \
 && /opt/entrypoint python /opt/compile_kernels.py \
 && chmod --recursive a+rwX "${HOME}" /data /out
ARG IMAGE=graphnas
ENV GRAPHNAS_IMAGE=${IMAGE}
USER 1000
VOLUME ["/data", "/out"]
WORKDIR /out
ENTRYPOINT ["/opt/entrypoint"]
CMD ["graphnas-bench", "reproduce", "--out", "/out"]
